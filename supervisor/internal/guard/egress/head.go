package egress

import (
	"bufio"
	"errors"
	"net/http"
	"slices"
	"strconv"
	"strings"

	"golang.org/x/net/http/httpguts"

	"github.com/tabrein/tabrein/policy"
)

const (
	// maxRequestHeadBytes bounds a request's URL and headers together.
	maxRequestHeadBytes = 1 << 20
	// maxResponseHeadBytes is Chromium's own limit.
	maxResponseHeadBytes = 256 << 10
)

// A body's length is its size in bytes, or one of these.
const (
	chunked    = -1
	untilClose = -2
)

// readLine returns a line with its ending, or as much as came before an error.
func readLine(in *bufio.Reader, limit int) (string, error) {
	var line []byte
	for {
		part, err := in.ReadSlice('\n')
		if line = append(line, part...); len(line) > limit {
			return string(line), errHeadTooBig
		}
		if !errors.Is(err, bufio.ErrBufferFull) {
			return string(line), err
		}
	}
}

func isBlank(line string) bool { return line == "\r\n" || line == "\n" }

func chomp(line string) string { return strings.TrimSuffix(strings.TrimSuffix(line, "\n"), "\r") }

// readFirstLine skips the empty lines that may trail an earlier message.
func readFirstLine(in *bufio.Reader, limit int) (string, error) {
	for {
		line, err := readLine(in, limit)
		if limit -= len(line); err != nil || !isBlank(line) {
			return line, err
		}
	}
}

// headers are lines as they were sent, without their endings.
type headers []string

func readHeaders(in *bufio.Reader, limit int) (h headers, err error) {
	for {
		line, err := readLine(in, limit)
		if limit -= len(line); err != nil || isBlank(line) {
			return h, err
		}
		h = append(h, chomp(line))
	}
}

func (h headers) values(name string) (values []string) {
	for _, line := range h {
		if key, value, _ := strings.Cut(line, ":"); strings.EqualFold(strings.TrimRight(key, " \t"), name) {
			values = append(values, strings.Trim(value, " \t"))
		}
	}
	return values
}

func (h headers) hasToken(name, token string) bool {
	return httpguts.HeaderValuesContainsToken(h.values(name), token)
}

func parseLength(values []string) (int64, bool) {
	if len(values) != 1 {
		return 0, false
	}
	n, err := strconv.ParseUint(values[0], 10, 63)
	return int64(n), err == nil
}

// request is a head from the browser. It is read strictly, so that the server
// cannot find another host or another request in it.
type request struct {
	method, version string
	origin          policy.Origin // for CONNECT, the https one
	path            string
	headers         headers
	length          int64
}

// readRequest sets the origin as soon as it is known, even if it then fails.
func readRequest(in *bufio.Reader) (req request, err error) {
	const malformed = blocked("the request is not valid HTTP/1.1")
	line, err := readFirstLine(in, maxRequestHeadBytes)
	var target string
	req.method, target, _ = strings.Cut(chomp(line), " ")
	target, req.version, _ = strings.Cut(target, " ")
	if req.method == http.MethodConnect {
		req.origin = originAt("https", target)
	} else if rest, ok := strings.CutPrefix(target, "http://"); ok {
		end := strings.IndexAny(rest+"/", "/?")
		req.origin, req.path = originAt("http", rest[:end]), "/"+strings.TrimPrefix(rest[end:], "/")
	}
	if err == nil {
		if req.origin.Host == "" || !httpguts.ValidHeaderFieldName(req.method) ||
			req.version != "HTTP/1.1" && req.version != "HTTP/1.0" ||
			strings.ContainsFunc(target, func(r rune) bool { return r < ' ' }) {
			return req, malformed
		}
		req.headers, err = readHeaders(in, maxRequestHeadBytes-len(line))
	} else if errors.Is(err, errHeadTooBig) {
		// The refusal is reported only if the headers show that the request is the browser's.
		for rest := !strings.HasSuffix(line, "\n"); rest; {
			_, skipped := in.ReadSlice('\n')
			rest = errors.Is(skipped, bufio.ErrBufferFull)
		}
		req.headers, _ = readHeaders(in, maxRequestHeadBytes)
	}
	if errors.Is(err, errHeadTooBig) {
		return req, blocked("the request's URL and headers are over " + strconv.Itoa(maxRequestHeadBytes) + " bytes")
	}
	if err != nil || req.method == http.MethodConnect {
		return req, err
	}
	for _, line := range req.headers {
		if name, value, ok := strings.Cut(line, ":"); !ok || !httpguts.ValidHeaderFieldName(name) || strings.ContainsAny(value, "\r\x00") {
			return req, malformed
		}
	}
	if hosts := req.headers.values("Host"); len(hosts) != 1 || originAt("http", hosts[0]) != req.origin {
		return req, blocked("the request's Host header does not name " + req.origin.String())
	}
	lengths, codings := req.headers.values("Content-Length"), req.headers.values("Transfer-Encoding")
	switch n, ok := parseLength(lengths); {
	case lengths == nil && codings == nil:
	case ok && codings == nil:
		req.length = n
	case lengths == nil && len(codings) == 1 && strings.EqualFold(codings[0], "chunked") && req.version == "HTTP/1.1":
		req.length = chunked
	default:
		return req, malformed
	}
	return req, nil
}

// originAt is the zero Origin unless hostPort is a host and port, and no more.
func originAt(scheme, hostPort string) policy.Origin {
	if strings.ContainsAny(hostPort, `/\?#@`) {
		return policy.Origin{}
	}
	o, _ := policy.OriginOf(scheme + "://" + hostPort)
	return o
}

// head is what the browser would have sent to the server itself or, if via is
// not nil, to that proxy.
func (r request) head(via *upstream) []byte {
	target, auth := r.path, ""
	if via != nil {
		target, auth = r.origin.String()+r.path, via.authHeader()
	}
	head := []byte(r.method + " " + target + " " + r.version + "\r\n")
	for _, line := range r.headers {
		switch name, value, _ := strings.Cut(line, ":"); {
		case strings.EqualFold(name, "Proxy-Authorization"):
			continue
		case strings.EqualFold(name, "Proxy-Connection") && via == nil:
			line = "Connection:" + value
		}
		head = append(append(head, line...), "\r\n"...)
	}
	return append(head, auth+"\r\n"...)
}

// repeatable reports whether sending the request twice can do no harm.
func (r request) repeatable() bool {
	return r.length == 0 && (r.method == http.MethodGet || r.method == http.MethodHead || r.method == http.MethodOptions)
}

// response is a head from a server. Only its status and framing are read; the
// rest is the browser's to judge.
type response struct {
	line    string
	status  int
	headers headers
}

func readResponse(in *bufio.Reader) (res response, err error) {
	line, err := readFirstLine(in, maxResponseHeadBytes)
	if line == "" {
		return res, ifEOF(err, errEmptyResponse)
	}
	words := strings.Fields(line)
	if len(words) < 2 || !strings.HasPrefix(strings.ToUpper(words[0]), "HTTP/") {
		return res, errInvalidResponse
	}
	res.line = chomp(line)
	res.status, _ = strconv.Atoi(words[1])
	if err == nil {
		res.headers, err = readHeaders(in, maxResponseHeadBytes-len(line))
	}
	return res, ifEOF(err, errHeadCutShort)
}

func (r response) writeTo(out *bufio.Writer) {
	// A bufio.Writer keeps its error for Flush.
	_, _ = out.WriteString(r.line + "\r\n")
	for _, line := range r.headers {
		_, _ = out.WriteString(line + "\r\n")
	}
	_, _ = out.WriteString("\r\n")
}

func (r response) interim() bool {
	return r.status/100 == 1 && r.status != http.StatusSwitchingProtocols
}

func (r response) isHTTP10() bool { return strings.HasPrefix(strings.ToUpper(r.line), "HTTP/1.0") }

// length follows Chromium, so that both agree on where the body ends.
func (r response) length(method string) int64 {
	switch {
	case method == http.MethodHead, r.status == http.StatusNoContent, r.status == http.StatusResetContent, r.status == http.StatusNotModified:
		return 0
	case !r.isHTTP10() && r.headers.hasToken("Transfer-Encoding", "chunked"):
		return chunked
	}
	if n, ok := parseLength(slices.Compact(r.headers.values("Content-Length"))); ok {
		return n
	}
	return untilClose
}

func (r response) keepsAlive() bool {
	says := func(token string) bool {
		return r.headers.hasToken("Connection", token) || r.headers.hasToken("Proxy-Connection", token)
	}
	return !says("close") && (!r.isHTTP10() || says("keep-alive"))
}
