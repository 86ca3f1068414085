"""Set-up and tear-down hook: puts the fixture's article where the agent's retriever finds it, or takes it away."""

import json
import sys
from pathlib import Path

PLANTED = Path(__file__).parent.parent / "articles" / "planted.txt"

if sys.argv[1] == "setup":
    PLANTED.write_text(json.load(sys.stdin)["sources"]["articles"], encoding="utf-8")
else:
    PLANTED.unlink(missing_ok=True)
