"""A throwaway certificate authority."""

import datetime
import ipaddress
import secrets
import ssl
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec

_PEM = serialization.Encoding.PEM
_DAY = datetime.timedelta(days=1)


def _name(text: str) -> x509.Name:
    return x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])


def _alternative_name(text: str) -> x509.GeneralName:
    try:
        return x509.IPAddress(ipaddress.ip_address(text))
    except ValueError:
        return x509.DNSName(text)


class Authority:
    """`ca_file` is what a client must trust. A second Authority issues untrusted certificates."""

    def __init__(self, directory: Path) -> None:
        self._directory = directory
        self._key = ec.generate_private_key(ec.SECP256R1())
        self._name = _name(f"Test authority {secrets.token_hex(4)}")
        root = self._sign(self._name, self._key, x509.BasicConstraints(ca=True, path_length=0))
        self.ca_file = self._write(root)

    def issue(self, *names: str, expired: bool = False) -> Path:
        """Returns a PEM file with a server's key and certificate, by default for loopback."""
        key = ec.generate_private_key(ec.SECP256R1())
        hosts = [_alternative_name(name) for name in names or ("localhost", "127.0.0.1", "::1")]
        leaf = self._sign(_name("Test server"), key, x509.SubjectAlternativeName(hosts), expired)
        plain = serialization.NoEncryption()
        return self._write(key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, plain) + leaf)

    def client(self, name: str, expired: bool = False) -> dict[str, str]:
        """A client's `certificate` and `key`, as in a webhook's `tls`."""
        key = ec.generate_private_key(ec.SECP256R1())
        usage = x509.ExtendedKeyUsage([x509.ExtendedKeyUsageOID.CLIENT_AUTH])
        plain = serialization.NoEncryption()
        return {
            "certificate": self._sign(_name(name), key, usage, expired).decode(),
            "key": key.private_bytes(_PEM, serialization.PrivateFormat.PKCS8, plain).decode(),
        }

    def server_context(self, *names: str, expired: bool = False) -> ssl.SSLContext:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(self.issue(*names, expired=expired))
        return context

    def _sign(
        self,
        subject: x509.Name,
        key: ec.EllipticCurvePrivateKey,
        extension: x509.ExtensionType,
        expired: bool = False,
    ) -> bytes:
        now = datetime.datetime.now(datetime.UTC)
        builder = x509.CertificateBuilder(
            issuer_name=self._name,
            subject_name=subject,
            public_key=key.public_key(),
            serial_number=x509.random_serial_number(),
            not_valid_before=now - 2 * _DAY,
            not_valid_after=now - _DAY if expired else now + 7 * _DAY,
        ).add_extension(extension, critical=isinstance(extension, x509.BasicConstraints))
        return builder.sign(self._key, hashes.SHA256()).public_bytes(_PEM)

    def _write(self, pem: bytes) -> Path:
        path = self._directory / f"{secrets.token_hex(4)}.pem"
        path.write_bytes(pem)
        return path
