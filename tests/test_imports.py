"""No module imports itself by way of others: not inside a function, and not for type checking alone."""

import graphlib

from tests.support import direct_imports


def test_there_is_no_import_cycle():
    imports = direct_imports()
    assert len(list(graphlib.TopologicalSorter(imports).static_order())) == len(imports) > 100
