"""An asv plugin that does what `asv machine --yes` does, so that a first `asv run` asks nothing."""

import sys

from asv.machine import Machine, MachineCollection
from asv.util import UserError


def setup() -> None:
    if "machine" in sys.argv:  # The user is about to describe it, perhaps under another name.
        return
    name = Machine.get_unique_machine_name()
    try:
        MachineCollection.load(name)
    except UserError:
        MachineCollection.save(name, Machine.get_defaults())
