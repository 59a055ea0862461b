"""Times the commands that need no cluster and end by themselves."""

import subprocess
import time

from tests.sandbox.layout import CHECKOUT
from tests.support.consumers import COMMAND

COMMANDS = ("--help", "validate examples/orders.yaml", "crds")


def measure(arguments):
    began = time.perf_counter()
    subprocess.run([COMMAND, *arguments.split()], cwd=CHECKOUT, stdout=subprocess.DEVNULL, check=True)
    return {"seconds": time.perf_counter() - began}
