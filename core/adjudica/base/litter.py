"""What file managers leave in any folder that they show, copy or zip."""

_NAMES = {".ds_store", "__macosx", "thumbs.db", "ehthumbs.db", "desktop.ini", "icon\r"}


def is_litter(name: str) -> bool:
    return name.startswith("._") or name.lower() in _NAMES
