import sys

from streamnars.cli import main

sys.exit(main())
