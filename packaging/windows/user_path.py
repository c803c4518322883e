"""`user_path.py add|remove FOLDER` edits the user's PATH, which NSIS would cut short."""

import os
import sys
import winreg


def main(verb: str, folder: str) -> None:
    with winreg.CreateKey(winreg.HKEY_CURRENT_USER, "Environment") as key:
        try:
            path, kind = winreg.QueryValueEx(key, "Path")
        except FileNotFoundError:
            path, kind = "", winreg.REG_EXPAND_SZ
        entries = path.split(";") if path else []
        others = [entry for entry in entries if os.path.normcase(entry) != os.path.normcase(folder)]
        winreg.SetValueEx(key, "Path", 0, kind, ";".join(others + [folder] * (verb == "add")))


if __name__ == "__main__":
    main(*sys.argv[1:])
