"""The word trigrams of a text, as SQL."""

# Chinese and Japanese put no space between words, so each of their characters counts as one.
_UNSPACED = r"\p{Han}\p{Hiragana}\p{Katakana}"
_WORD = rf"[{_UNSPACED}]|[^\pP\pS\pZ\pC{_UNSPACED}]+"


def words(text: str) -> str:
    """The list of a text's runs of letters and digits, in lower case."""
    return f"regexp_extract_all(lower(nfc_normalize({text})), '{_WORD}')"


def trigrams(words: str) -> str:
    """The list of the distinct trigrams in the column `words`."""
    trigram = f"concat({words}[i], ' ', {words}[i + 1], ' ', {words}[i + 2])"
    return f"list_distinct([{trigram} FOR i IN range(1, len({words}) - 1)])"
