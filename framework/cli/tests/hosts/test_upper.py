"""The fixture for pytest. `BUG=input=deed` has it misbehave on one input."""

import asyncio
import os
import sys

import plumbline

suite = plumbline.bind("suite", name="mine", baseline="known.json", rejects=UnicodeError)
counts = [0]


def misbehave(given):
    trigger, _, deed = os.environ.get("BUG", "").partition("=")
    deed = deed if given == trigger else ""
    if deed == "throw":
        raise ValueError("thrown by the library")
    if deed == "skip":
        plumbline.skip("not today")
    if deed == "exit":
        os._exit(0)
    if deed == "quit":
        sys.exit(0)
    return deed


@suite.codec
def upper(data):
    print("the library prints")
    return misbehave(data.decode("ascii")) or data.upper()


@suite.identifier
def identify(kind, data):
    return f"{kind}:{len(data)}"


@suite.runner
def run(job):
    return plumbline.Outcome(len(job.args), (job.dir / "file").read_bytes() + job.input)


@suite.operation
async def echo(value):
    await asyncio.sleep(0)
    return {"a": [float("nan")]} if misbehave("echo") else value


@suite.operation("count-up")
def count_up():
    counts[0] = 1 if plumbline.context().fresh else counts[0] + 1
    return counts[0]


@suite.operation
def sent(**_):
    return plumbline.context().params
