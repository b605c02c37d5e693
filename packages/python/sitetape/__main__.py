"""`python -m sitetape`, for when the scripts folder is not on the PATH."""

import os
import subprocess
import sys

from sitetape._program import find_binary

if __name__ == "__main__":
    binary = os.fspath(find_binary())
    if sys.platform == "win32":
        # There, exec returns to the shell before the program has ended.
        sys.exit(subprocess.call([binary, *sys.argv[1:]]))
    os.execv(binary, [binary, *sys.argv[1:]])
