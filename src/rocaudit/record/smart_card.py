"""A key that stays on a smart card or other PKCS#11 token. Import this only after `require_pyhanko`."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import pkcs11
from asn1crypto import x509
from pkcs11 import Attribute, ObjectClass, TokenFlag

from rocaudit.errors import InputError, quoted
from rocaudit.record.certificates import common_name, refusal
from rocaudit.record.pades import Key
from rocaudit.text import one_line


@dataclass(frozen=True)
class _Pair:
    """A certificate and the private key that has its id."""

    certificate: Any
    key: Any
    label: str

    @property
    def names(self) -> tuple[str, ...]:
        return self.label, self.key.label, self.key.id.hex()

    def __str__(self) -> str:
        return f"{quoted([self.label])} (id {self.key.id.hex()}, {common_name(self.certificate)})"


@contextmanager
def card_key(
    library: Path, card: str | None, label: str | None, stored_pin: str | None, ask: Callable[[], str]
) -> Iterator[Key]:
    """The card stays logged in until the block ends. The PIN is tried once."""
    from pyhanko.sign.pkcs11 import PKCS11Signer

    try:
        token = _token(library, card)
        pin = _pin(token, stored_pin, ask)
        with token.open(user_pin=pin) as session:
            objects = session.get_objects({Attribute.CLASS: ObjectClass.CERTIFICATE})
            certificates = [(each, x509.Certificate.load(each[Attribute.VALUE])) for each in list(objects)]
            keys = list(session.get_objects({Attribute.CLASS: ObjectClass.PRIVATE_KEY, Attribute.SIGN: True}))
            pairs = [
                _Pair(certificate, key, stored[Attribute.LABEL])
                for stored, certificate in certificates
                for key in keys
                if key.id == stored[Attribute.ID]
            ]
            pair = _chosen(pairs, label)
            yield PKCS11Signer(
                session,
                signing_cert=pair.certificate,
                key_id=pair.key.id,
                ca_chain=[certificate for _, certificate in certificates if certificate.ca],
                # Few cards hash for ECDSA themselves.
                use_raw_mechanism=pair.certificate.public_key.algorithm == "ec",
                base_sign_kwargs={"pin": pin} if isinstance(pin, str) and _asks_each_time(pair.key) else None,
            )
    except (pkcs11.PinIncorrect, pkcs11.PinInvalid, pkcs11.PinLenRange):
        raise InputError(
            "The card refused the PIN. Nothing was signed.", "Check it first: a card locks after a few wrong tries."
        ) from None
    except pkcs11.PKCS11Error as error:
        raise InputError(
            f"The card failed: {one_line(str(error)) or type(error).__name__}. Nothing was signed.",
            "Check that it is in its reader, and that its own software can use it.",
        ) from None


def _token(library: Path, card: str | None) -> Any:
    try:
        # A bare name is the system's to find, unless it is a file here.
        module = pkcs11.lib(str(library.absolute() if library.exists() else library))
    except (pkcs11.PKCS11Error, RuntimeError, UnicodeError) as error:
        raise InputError(
            f"Cannot load {quoted([library])} as a PKCS#11 library: {one_line(str(error)) or type(error).__name__}.",
            "Give --pkcs11 the .dll, .so or .dylib file of the card's software.",
        ) from None
    tokens = list(module.get_tokens(token_flags=TokenFlag.TOKEN_INITIALIZED))
    if not tokens:
        raise InputError("The PKCS#11 library finds no card.", "Put the card in its reader.")
    chosen = [token for token in tokens if card in (None, token.label, _serial(token))]
    if len(chosen) != 1:
        found = ", ".join(f"{quoted([token.label])} (serial {_serial(token)})" for token in tokens)
        cause = "More than one card could be meant." if chosen else f"There is no card {quoted([card])}."
        raise InputError(cause, f"Give --card a label or a serial number: {found}.")
    return chosen[0]


def _serial(token: Any) -> str:
    return str(token.serial.decode(errors="replace").strip())


def _pin(token: Any, stored: str | None, ask: Callable[[], str]) -> Any:
    if token.flags & TokenFlag.USER_PIN_LOCKED:
        raise InputError("The card's PIN is locked.", "Unlock it with the card's own software.")
    if token.flags & TokenFlag.PROTECTED_AUTHENTICATION_PATH:
        return pkcs11.PROTECTED_AUTH
    if not token.flags & TokenFlag.LOGIN_REQUIRED:
        return None
    if stored and token.flags & TokenFlag.USER_PIN_FINAL_TRY:
        raise InputError(
            "One more wrong PIN would lock the card, so the one in the environment was not tried.",
            "Unset it, and type the PIN when asked.",
        )
    return stored or ask()


def _chosen(pairs: list[_Pair], label: str | None) -> _Pair:
    if not pairs:
        raise InputError("The card holds no signing key with a certificate.", "Ask its issuer for one.")
    named = [pair for pair in pairs if label is None or label in pair.names]
    if not named:
        found = ", ".join(map(str, pairs))
        raise InputError(f"The card has no key {quoted([label])}.", f"Give --key-label a label or an id: {found}.")
    # Of a certificate and its renewal for the same key, the later one is kept.
    by_age = sorted(named, key=lambda pair: pair.certificate.not_valid_before)
    current = {(p.key.id, p.certificate.subject.dump()): p for p in by_age if refusal(p.certificate) is None}
    usable = list(current.values())
    if not usable:
        raise InputError(" ".join(f"{pair}: {refusal(pair.certificate)}" for pair in named))
    if len(usable) > 1:
        found = ", ".join(map(str, usable))
        raise InputError("More than one key on the card can sign.", f"Give --key-label a label or an id: {found}.")
    return usable[0]


def _asks_each_time(key: Any) -> bool:
    """A key for qualified signatures usually wants the PIN again for each one."""
    try:
        return bool(key[Attribute.ALWAYS_AUTHENTICATE])
    except pkcs11.AttributeTypeInvalid:
        return False
