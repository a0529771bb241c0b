package egress

import (
	"errors"
	"io"
	"net"
	"syscall"
)

// unusableResponse is rejected by the browser before a page sees any of it.
// Merely closing a reused connection would make Chromium resend the request.
// The callback has the true cause.
const unusableResponse = "HTTP/1.1 502 Bad Gateway\r\nContent-Length: 1\r\nContent-Length: 2\r\nConnection: close\r\n\r\n"

// blocked is a refusal, with its reason.
type blocked string

func (b blocked) Error() string { return string(b) }

// netError is a failure under Chromium's name for it.
type netError string

func (e netError) Error() string { return "net::ERR_" + string(e) }

const (
	errAborted          netError = "CONNECTION_ABORTED"
	errCertInvalid      netError = "CERT_INVALID"
	errInvalidHandshake netError = "WS_UPGRADE"
	errMessageTooBig    netError = "MSG_TOO_BIG"
	errChunkEncoding    netError = "INVALID_CHUNKED_ENCODING"
	errChunksCutShort   netError = "INCOMPLETE_CHUNKED_ENCODING"
	errBodyCutShort     netError = "CONTENT_LENGTH_MISMATCH"
	errEmptyResponse    netError = "EMPTY_RESPONSE"
	errFailed           netError = "CONNECTION_FAILED"
	errHeadCutShort     netError = "RESPONSE_HEADERS_TRUNCATED"
	errHeadTooBig       netError = "RESPONSE_HEADERS_TOO_BIG"
	errInvalidResponse  netError = "INVALID_HTTP_RESPONSE"
	errNotResolved      netError = "NAME_NOT_RESOLVED"
	errProxyAuth        netError = "PROXY_AUTH_REQUESTED"
	errProxyCert        netError = "PROXY_CERTIFICATE_INVALID"
	errProxyConnection  netError = "PROXY_CONNECTION_FAILED"
	errRefused          netError = "CONNECTION_REFUSED"
	errReset            netError = "CONNECTION_RESET"
	errSOCKS            netError = "SOCKS_CONNECTION_FAILED"
	errTimedOut         netError = "CONNECTION_TIMED_OUT"
	errTunnel           netError = "TUNNEL_CONNECTION_FAILED"
	errUnexpectedAuth   netError = "UNEXPECTED_PROXY_AUTH"
	errUnreachable      netError = "ADDRESS_UNREACHABLE"
)

// classify names err from a closed set, so no address or password gets out.
func classify(err error) netError {
	if named, ok := errors.AsType[netError](err); ok {
		return named
	}
	if e, ok := errors.AsType[net.Error](err); ok && e.Timeout() {
		return errTimedOut
	}
	switch {
	case errors.Is(err, syscall.ECONNREFUSED):
		return errRefused
	case errors.Is(err, syscall.ECONNRESET), errors.Is(err, syscall.EPIPE):
		return errReset
	case errors.Is(err, syscall.ECONNABORTED):
		return errAborted
	case errors.Is(err, syscall.ENETUNREACH), errors.Is(err, syscall.EHOSTUNREACH), errors.Is(err, syscall.EADDRNOTAVAIL):
		return errUnreachable
	}
	return errFailed
}

// ifEOF names an early end by what it cut short.
func ifEOF(err error, name netError) error {
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return name
	}
	return err
}
