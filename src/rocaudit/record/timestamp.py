"""Asking the authority that the user names for an RFC 3161 timestamp. Import this only after `require_pyhanko`."""

import http.client
import urllib.error
import urllib.request
from typing import Any
from urllib.parse import urlsplit

from asn1crypto import tsp

from rocaudit.errors import InputError, quoted
from rocaudit.record.pades import TimeStamper
from rocaudit.text import one_line

_TIMEOUT_SECONDS = 30
_LONGEST_REPLY = 100_000


class _NoRedirects(urllib.request.HTTPRedirectHandler):
    """A redirect leads to a host that the user did not name."""

    def redirect_request(self, *arguments: Any, **options: Any) -> None:
        return None


class Authority(TimeStamper):
    """It is sent a hash of the signature, and nothing of the report. urllib follows the system's proxy settings."""

    def __init__(self, url: str) -> None:
        super().__init__()  # type: ignore[no-untyped-call]
        # No message repeats the address, which may hold an account's key.
        try:
            parts = urlsplit(url)
            is_web = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
        except ValueError:
            is_web = False
        if not is_web or not all("!" <= character <= "~" for character in url):
            raise InputError("--timestamp-url is not a web address.", "Give one that starts with https:// or http://.")
        if parts.username is not None:
            raise InputError("--timestamp-url holds a login, which is not supported.", "Give an address without one.")
        self.url, self.host = url, parts.hostname

    async def async_request_tsa_response(self, req: Any) -> Any:
        request = urllib.request.Request(self.url, req.dump(), {"Content-Type": "application/timestamp-query"})
        try:
            with urllib.request.build_opener(_NoRedirects).open(request, timeout=_TIMEOUT_SECONDS) as reply:
                content = reply.read(_LONGEST_REPLY)
        except urllib.error.HTTPError as error:
            error.close()
            raise self._failure(f"it answered HTTP {error.code} {error.reason}") from None
        except (OSError, http.client.HTTPException, UnicodeError) as error:
            cause = getattr(error, "reason", error)
            raise self._failure(str(getattr(cause, "strerror", None) or cause)) from None
        try:
            return self._granted(tsp.TimeStampResp.load(content), req)
        except InputError:
            raise
        except (ValueError, TypeError, KeyError):
            raise self._failure("its answer is not an RFC 3161 timestamp") from None

    def _granted(self, response: Any, request: Any) -> Any:
        # A refusal has no token, and asn1crypto cannot read a response without one.
        status = tsp.PKIStatusInfo.load(response.contents).native
        if status["status"] != "granted":
            reasons = [*(status["status_string"] or ()), *sorted(status["fail_info"] or ())]
            raise self._failure(f"it refused: {'; '.join(reasons) or status['status']}")
        token = response["time_stamp_token"]["content"].native
        stamped = token["encap_content_info"]["content"]
        asked = request["nonce"].native, request["message_imprint"]["hashed_message"].native
        if (stamped["nonce"], stamped["message_imprint"]["hashed_message"]) != asked:
            raise self._failure("its answer is to another request")
        if not token["certificates"]:
            raise self._failure("its answer lacks its certificate")
        return response

    def _failure(self, cause: str) -> InputError:
        return InputError(
            f"No timestamp came from {quoted([self.host])}: {one_line(cause)[:300].rstrip('.')}. Nothing was signed.",
            "Check --timestamp-url and any proxy, or sign without it.",
        )
