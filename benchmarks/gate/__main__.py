import sys

from benchmarks.gate.command import main

sys.exit(main())
