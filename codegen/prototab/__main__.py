import sys

from prototab.cli import main

sys.exit(main())
