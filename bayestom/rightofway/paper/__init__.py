"""What only the paper defines: its hard pocket and its logs of episodes."""
