"""Fixed action sequences, which look at nothing: the weakest yardstick."""
