"""Mending the links that were not curated, as under --label, when their spans change."""

import re
from collections.abc import Mapping

from adjudica.io.formats.brat.reading import KINDS, OTHER_ANNOTATION
from adjudica.io.formats.brat.writing import UNLABELLED


def relink(
    lines: dict[int, str], successors: Mapping[str, str], deleted: Mapping[str, str]
) -> list[str]:
    """Point links to the spans' `successors`, drop those to `deleted` ones, and list the losses."""
    deleted, lost = dict(deleted), list[str]()
    links = [place for place, line in lines.items() if OTHER_ANNOTATION.match(line)]
    present = {lines[place].partition("\t")[2].strip() for place in links}
    flags = {_attribute_key(lines[place]) for place in links}
    for place in links:
        if (line := _redirect(lines[place], successors)) == lines[place]:
            continue
        name, _, body = line.partition("\t")
        circular = name[0] in "R*" and len({_target(word) for word in line_words(line)[1:]}) < 2
        repeated = _attribute_key(line) in flags if name[0] in "AM" else body.strip() in present
        if circular or (repeated and name[0] != "E"):
            deleted[name] = _describe_line(lines.pop(place))
            lost.append(f"{deleted[name]}, as its spans were joined")
        else:
            lines[place] = line
            present.add(body.strip())
            flags.add(_attribute_key(line))
    count = -1
    while count != len(deleted):  # An event that goes takes its own attributes and events along.
        count = len(deleted)
        for place in filter(lines.__contains__, links):
            lost += _drop_dead_links(lines, place, deleted)
    return lost


def _drop_dead_links(lines: dict[int, str], place: int, deleted: dict[str, str]) -> list[str]:
    line = lines[place]
    name, words = line.partition("\t")[0], line_words(line)
    dead = [at for at in _id_positions(line) if _target(words[at]) in deleted]
    if not dead:
        return []
    targets = " and ".join(deleted[_target(words[at])] for at in dead)
    remaining = [word for at, word in enumerate(words) if at not in dead]
    # An event outlives an argument, and a set of equivalents outlives a member.
    if (name[0] == "E" and 0 not in dead) or (name[0] == "*" and len(remaining) > 2):
        lines[place] = _with_words(line, remaining)
        return [f"the link from {_describe_line(line)} to {targets}"]
    del lines[place]
    deleted[name] = _describe_line(line)
    return [f"{_describe_line(line)} on {targets}"]


def _redirect(line: str, successors: Mapping[str, str]) -> str:
    words = line_words(line)
    for at in _id_positions(line):
        if (old := _target(words[at])) in successors:
            words[at] = words[at].removesuffix(old) + successors[old]
    if words == line_words(line):
        return line
    return _with_words(line, list(dict.fromkeys(words)) if line[0] == "*" else words)


def line_words(line: str) -> list[str]:
    return line.split("\t")[1].split()


def _with_words(line: str, words: list[str]) -> str:
    name, old, *tail = line.split("\t")
    return "\t".join([name, " ".join(words) + old[len(old.rstrip()) :], *tail])


def _id_positions(line: str) -> range:
    """Return which of its words hold an id. An attribute's value may only look like one."""
    count = len(line_words(line))
    return range(0 if line[0] == "E" else 1, count if line[0] in "ER*" else min(count, 2))


def _target(word: str) -> str:
    return word.rpartition(":")[2]


def _attribute_key(line: str) -> tuple[str, ...]:
    return tuple(line_words(line)[:2]) if line[0] in "AM" else ()


def _describe_line(line: str) -> str:
    name, kind = line.partition("\t")[0], "".join(line_words(line)[:1]).partition(":")[0]
    return f"{KINDS[line[0]]} {name} {kind}"


def retype_events(lines: dict[int, str], labels: dict[str, tuple[str, str]]) -> None:
    """Change the type of each event whose trigger got a new label."""
    for number, line in lines.items():
        if (event := re.match(r"(E\S*\t)(\S+):(\S+)", line)) and event[3] in labels:
            old, new = labels[event[3]]
            if old != new:
                lines[number] = event[1] + (new or UNLABELLED) + line[event.end(2) :]
