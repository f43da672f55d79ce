"""What identifies a person in a text. Each pattern reads the same to Python and to Arrow."""

import re

from phonenumbers import Leniency, PhoneNumberMatcher

_STREET = (
    "street|st|avenue|ave|av|road|rd|boulevard|blvd|drive|dr|lane|ln|place|pl|court|ct|parkway|pkwy|highway|hwy|"
    "terrace|ter|turnpike|tpke|plaza|plz|square|sq|circle|cir|broadway|bowery|expressway|expy"
)
ADDRESS = (
    rf"\b\d{{1,5}}(?:-\d{{1,4}})?[a-z]?,? +(?:(?:[\w'.]+ +){{0,3}}(?:{_STREET})|(?:us-|route |rte? )\d+"
    r"|(?-i:(?:[A-Z]\w+ ){1,3}Way))\b(?:,? (?:apt|unit|suite|ste)\.? ?#?\w+)?"
)
LINK = r"(?:https?://|www\.|\b(?:[a-z0-9-]+\.)+(?:com|co|org|net|ly|me|be|am|gl|app)/)\S+"
DIGITS = r"[+(]{0,2}\d(?:[ .()-]{0,2}\d){7,}\b"  # may hold a phone number
COORDINATES = r"-?\b\d{1,2}\.\d{3,}°?[ns]?[, ]+-?\d{1,3}\.\d{3,}"
EMAIL = r"\b[\w.+-]{1,64}@[\w-]+\.[a-z][\w.]*"
HANDLE = r"[@＠]\w+(?:[.@-]\w+)*"
# Without an @, only a digit or an underscore tells a handle from a word.
BARE_HANDLE = r"\b(?:[a-z]+[\d_]|[\d_]+[a-z])\w*"

# Whose numbers are known without a country code. Between them, they have most of the world's lengths and prefixes.
_REGIONS = ("CN", "IN", "GB", "DE", "FR", "ES", "IT", "BR", "MX", "JP", "KR", "ID", "RU", "TR", "NG", "AU")
_FEWEST_DIGITS = 9  # eight are as likely two years
_DATE_OR_DECIMAL = re.compile(
    r"\(?(?:\d{4}-[01]\d-[0-3]\d\b.*|[0-3]?\d[.-][01]?\d[.-]\d{4}\b.*|\d{1,3}\.\d+)"
)


def without_phones(text: str) -> str:
    """The library sees only the digits, as it would pass over those that follow a letter: tel2125550199."""
    return re.sub(DIGITS, lambda found: _phones_replaced(found[0]), text)


def _phones_replaced(digits: str) -> str:
    if _DATE_OR_DECIMAL.fullmatch(digits):
        return digits
    for region, leniency in (*((region, Leniency.VALID) for region in _REGIONS), ("US", Leniency.POSSIBLE)):
        for match in PhoneNumberMatcher(digits, region, leniency):
            if sum(map(str.isdigit, match.raw_string)) >= _FEWEST_DIGITS or "+" in match.raw_string:
                return f"{without_phones(digits[: match.start])}[phone]{without_phones(digits[match.end :])}"
    return digits
