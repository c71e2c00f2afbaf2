"""Files that are no part of anyone's data."""

import re

_CLUTTER = re.compile(
    r"""(?ix)
      \.(?:git|hg|svn|bzr|idea|vscode|ipynb_checkpoints|\w+_cache) | __pycache__   # tools
    | \.DS_Store | \._.* | __MACOSX | \.Spotlight-V100 | \.fseventsd | \.Trash(?:es|-\d+)?  # macOS
    | (?:eh)?Thumbs\.db | desktop\.ini | \$RECYCLE\.BIN | System\ Volume\ Information  # Windows
    | .*:Zone\.Identifier | lost\+found | \.directory | \.nfs[0-9a-f]{8,} | @eaDir
    | ~\$.* | ~WR.*\.tmp | \.~lock\..*\# | \..*\.sw[a-p] | \.\#.* | \#.*\# | .*~   # editors
    """
)


def is_clutter(path: str) -> bool:
    """What editors, version control and file managers leave beside the data."""
    return any(map(_CLUTTER.fullmatch, path.split("/")))
