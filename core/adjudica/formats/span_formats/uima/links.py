"""The features of a CAS that point to spans: relations, slots, chains and a token's own."""

from collections.abc import Callable, Mapping, Sequence

from adjudica.formats.span_formats.layers import layer_name
from adjudica.formats.span_formats.uima.cas import Structure

_ENDS = ("Governor", "Dependent")
_CHAIN = ("first", "next")
OF_A_TOKEN = {"POS": "pos", "Lemma": "lemma", "Stem": "stem", "MorphologicalFeatures": "morph"}


class CasLinks:
    """Without the type system only these names are known to hold ids, and not numbers."""

    def __init__(self, structures: Sequence[Structure], name: Callable[[str], str]) -> None:
        self._all = {each.id: each for each in structures if each.id}
        self._name = name
        self.edits: dict[str, dict[str, str]] = {}
        self.gone: set[str] = set()
        self.lost: list[str] = []

    def follow(self, heirs: Mapping[str, str | None]) -> None:
        """Take these spans out, and give their links to their heirs."""
        self.gone |= heirs.keys()
        for each in self._all.values():
            if each.is_relation:
                self._relation(each, heirs)
            elif not each.offsets and each.features.get("target") in heirs:
                if heir := heirs[each.features["target"]]:
                    self._set(each, "target", heir)
                else:
                    self.gone.add(each.id)
            elif each.type_name.endswith(".Token"):
                for key in (key for key in OF_A_TOKEN.values() if each.features.get(key) in heirs):
                    self._set(each, key, "")
        for each in self._all.values():
            self._slots(each)
            self._chain(each, heirs)

    def still_named(self) -> set[str]:
        """Those that an unknown feature may point to. They leave the view, but not the file."""
        named: set[str] = set()
        waiting = [
            each.features | self.edits.get(each.id, {})
            for each in self._all.values()
            if each.id not in self.gone
        ]
        while waiting:
            ids = {key for value in waiting.pop().values() for key in _ids(value)}
            for key in (ids & self.gone) - named:
                named.add(key)
                waiting.append(self._all[key].features)
        return named

    def _set(self, each: Structure, feature: str, value: str) -> None:
        self.edits.setdefault(each.id, {})[feature] = value

    def _relation(self, each: Structure, heirs: Mapping[str, str | None]) -> None:
        old = [each.features.get(key, "") for key in _ENDS]
        new = [heirs.get(end, end) for end in old]
        if new == old:
            return
        if None in new or (new[0] == new[1] and old[0] != old[1]):
            self.gone.add(each.id)
            source, target = map(self._name, old)
            self.lost.append(f"relation {layer_name(each.type_name)} from {source} to {target}")
        else:
            for key, end in zip(_ENDS, new, strict=True):
                self._set(each, key, end or "")

    def _slots(self, host: Structure) -> None:
        for feature, value in host.features.items():
            slots = [self._all.get(key) for key in _ids(value)]
            links = [s for s in slots if s and not s.offsets and "target" in s.features]
            if not links or len(links) < len(slots):
                continue
            dead = [link for link in links if {link.id, host.id} & self.gone]
            for link in dead:
                role, target = link.features.get("role", feature), link.features["target"]
                self.lost.append(f"slot {role} from {self._name(host.id)} to {self._name(target)}")
                self.gone.add(link.id)
            if dead:
                self._set(host, feature, " ".join(link.id for link in links if link not in dead))

    def _chain(self, each: Structure, heirs: Mapping[str, str | None]) -> None:
        for feature in _CHAIN if each.id not in self.gone else ():
            following, passed = each.features.get(feature, ""), set()
            while following in heirs and following not in passed:
                self.lost.append(f"the chain's link at {self._name(following)}")
                passed.add(following)
                following = self._all[following].features.get("next", "")
            if passed:
                self._set(each, feature, following)
                if feature == "first" and not following:
                    self.gone.add(each.id)


def _ids(value: str) -> list[str]:
    return value.split() if value.replace(" ", "").isdecimal() else []
