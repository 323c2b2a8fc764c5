"""One event's perception, testimony and search, as NumPyro functions. `rates.py` tabulates them."""

from typing import Any

import jax.numpy as jnp
import numpy as np
import numpyro
import numpyro.distributions as dist

from bayestom.beliefs.story.steps import Access, Standing
from bayestom.inference import conditional_table

FLAG = (False, True)


def perception(given: Any, params: Any) -> None:
    """Does someone perceive an event? A wandering mind is no better placed than a distracted one."""
    in_room = jnp.array([params.see_present, params.see_presumed, params.see_glancing])
    in_room = jnp.where(given.attentive, in_room, jnp.minimum(in_room, params.see_distracted))
    chances = jnp.array([1.0, *in_room, params.see_distracted, params.see_absent, 0.0])
    numpyro.sample("perceives", dist.Bernoulli(chances[given.access]))


def utterance(given: Any, params: Any) -> None:
    """Does a speaker mean it, and do the words match their belief?"""
    chance = jnp.where(given.honest, params.sincere_if_honest, params.sincere_if_dishonest)
    sincere = numpyro.sample("sincere", dist.Bernoulli(chance))
    numpyro.sample("matches", dist.Bernoulli(jnp.where(sincere, 1 - params.slip, params.slip)))


def testimony(given: Any, params: Any) -> None:
    """Does a listener who heard take the speaker's word? A liar in good repute goes unsuspected."""
    staler = params.accept_staler
    by_standing = jnp.array(
        [params.accept_eyewitness, params.accept_fresher, staler, 1.0, staler * params.accept_suspected]
    )
    settled = given.standing >= Standing.TRUSTING
    suspected = ~given.honest & ~given.reputable & ~settled
    chance = by_standing[given.standing] * jnp.where(suspected, params.accept_suspected, 1.0)
    resists = given.charged & ~settled
    numpyro.sample("accepts", dist.Bernoulli(chance * jnp.where(resists, 1 - params.resistance, 1.0)))


def attribution(given: Any, params: Any) -> None:
    """Does someone who heard or spoke suppose that a listener was persuaded?"""
    by_standing = jnp.array([params.accept_eyewitness, params.accept_fresher, params.accept_staler])
    chance = by_standing[given.standing]
    as_speaker = params.optimism + (1 - params.optimism) * chance
    chance = jnp.where(given.by_speaker, as_speaker, params.shared_hearsay * chance)
    numpyro.sample("supposes", dist.Bernoulli(chance * jnp.where(given.deep, params.deep_speech, 1.0)))


def search(_given: Any, params: Any) -> None:
    """Does someone search where they believed the thing to be? If not, had they changed their mind?"""
    numpyro.sample("matches", dist.Bernoulli(1 - params.search_lapse))
    numpyro.sample("revised", dist.Bernoulli(params.search_revises))


def tabulate(params: dict[str, float]) -> dict[str, np.ndarray]:
    """Each function's table, with an axis for each given variable and then for each site."""
    listener = {"standing": Standing, "honest": FLAG, "reputable": FLAG, "charged": FLAG}
    onlooker = {"standing": tuple(range(Standing.TRUSTING)), "by_speaker": FLAG, "deep": FLAG}
    parts: list[tuple[Any, dict[str, Any], tuple[str, ...]]] = [
        (perception, {"access": Access, "attentive": FLAG}, ("perceives",)),
        (utterance, {"honest": FLAG}, ("sincere", "matches")),
        (testimony, listener, ("accepts",)),
        (attribution, onlooker, ("supposes",)),
        (search, {}, ("matches", "revised")),
    ]
    return {
        function.__name__: conditional_table(function, given, dict.fromkeys(sites, FLAG), params)
        for function, given, sites in parts
    }
