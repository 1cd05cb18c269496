"""Records a few small training runs, each in a folder of its name."""

import sys
import time
from pathlib import Path

import jax
import jax.numpy as jnp
from jax.profiler import StepTraceAnnotation

weights = jnp.eye(128) / 2
batch = jnp.ones((128, 128))


def layer(x, _=None):
    return jnp.tanh(x @ weights), None


@jax.jit
def train(x):
    return jax.lax.scan(layer, x, length=6)[0]


@jax.jit
def evaluate(x):
    return layer(x)[0].sum()


def steps(name, function, count, input_seconds=0):
    for number in range(count):
        time.sleep(input_seconds)
        with StepTraceAnnotation(name, step_num=number):
            function(batch).block_until_ready()


jax.block_until_ready([train(batch), evaluate(batch)])
folder = Path(sys.argv[1])
with jax.profiler.trace(folder / "loop"):
    steps("train", train, 6)
with jax.profiler.trace(folder / "with_eval"):
    steps("train", train, 6)
    steps("eval", evaluate, 10)
with jax.profiler.trace(folder / "slow_input"):
    steps("train", train, 6, input_seconds=0.3)
