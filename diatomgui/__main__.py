import sys

from diatomgui.cli import main

sys.exit(main())
