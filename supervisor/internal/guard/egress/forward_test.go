package egress

import (
	"errors"
	"io"
	"strconv"
	"strings"
	"sync"
	"syscall"
	"testing"
)

func TestRequestsAndResponsesPassUnchangedOnOneConnection(t *testing.T) {
	r := newRig(t, "http://a.test", "")
	browser := r.browser()
	server := get(browser, r.site(publicIP+":80"), "a.test")
	const host = " HTTP/1.1\r\nHost: a.test\r\n"
	for _, c := range []struct{ method, rest, response string }{
		{"GET", "//a/../%zz|{é}\xff?a=%&b;c" + host + "x-lower:  kept \r\nB: 1\r\nA: 2\r\nB: 3\r\n\r\n",
			"HTTP/1.1 299 Odd\r\nno colon\r\ncontent-length: 1\r\ncontent-length: 1\r\n\r\nx"},
		{"POST", "/?" + host + "Content-Length: 3\r\n\r\nabc", "HTTP/1.1 204 No Content\r\n\r\n"},
		{"PUT", "/" + host + "Transfer-Encoding: chunked\r\n\r\n1\r\na\r\n0\r\n\r\n",
			"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\nA;x\r\n0123456789\r\n0\r\nT: 1\r\n\r\n"},
		{"HEAD", "/" + host + "\r\n", "HTTP/1.1 200 OK\r\nContent-Length: 9\r\n\r\n"},
		{"GET", "/" + host + "\r\n", "HTTP/1.1 304 Not Modified\r\nContent-Length: 9\r\n\r\n"},
		{"GET", "/" + host + "\r\n", "HTTP/1.0 502 Theirs\r\nConnection: Keep-Alive\r\nContent-Length: 0\r\n\r\n"},
	} {
		browser.send(c.method + " http://a.test" + c.rest)
		server.want(c.method + " " + c.rest).send(c.response)
		browser.want(c.response)
	}
	browser.send("GET http://a.test" + host + "Proxy-Connection: keep-alive\r\nProxy-Authorization: x\r\n\r\n")
	server.want("GET /" + host + "Connection: keep-alive\r\n\r\n").send("HTTP/1.0 200 OK\r\n\r\nto the end").Close()
	browser.want("HTTP/1.0 200 OK\r\n\r\nto the end").wantEnd()
	r.want("resolve a.test", "dial "+publicIP+":80")
}

func TestEachOriginGetsItsOwnConnection(t *testing.T) {
	r := newRig(t, "*", "")
	browser, s := r.browser(), r.site(publicIP+":80")
	first := get(browser, s, "a.test")
	get(browser, s, "b.test")
	first.wantEnd()
}

func TestBothDirectionsStreamUntilTheBrowserLeaves(t *testing.T) {
	r := newRig(t, "*", "")
	s := r.site(publicIP + ":80")
	const rest = "/ HTTP/1.1\r\nHost: a.test\r\nExpect: 100-continue\r\nContent-Length: 4\r\n\r\n"
	browser := r.browser().send("POST http://a.test" + rest)
	server := s.next().want("POST " + rest)
	for _, piece := range []string{
		"HTTP/1.1 100 Continue\r\n\r\n", "HTTP/1.1 103 Early Hints\r\nLink: </a>\r\n\r\n",
		"HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n", "9\r\ndata:",
	} {
		server.send(piece)
		browser.want(piece).send("x")
		server.want("x")
	}
	browser.Close()
	server.wantEnd()
	check(t, r.Close())
	r.want("resolve a.test", "dial "+publicIP+":80")
}

func TestLargeUploadIsRelayedOrDrained(t *testing.T) {
	body := strings.Repeat("0123456789abcdef", 1<<20)
	rest := "/ HTTP/1.1\r\nHost: a.test\r\nContent-Length: " + strconv.Itoa(len(body)) + "\r\n\r\n"
	const early = "HTTP/1.1 413 Too Large\r\nConnection: close\r\nContent-Length: 0\r\n\r\n"
	r := newRig(t, "*", "")
	s := r.site(publicIP + ":80")
	upload := func(serve func()) *wire {
		browser := r.browser()
		var wg sync.WaitGroup
		defer wg.Wait()
		wg.Go(func() {
			if _, err := io.WriteString(browser, "POST http://a.test"+rest+body); err != nil {
				t.Error(err)
			}
		})
		serve()
		return browser
	}
	upload(func() { s.next().want("POST " + rest + body).send(okResponse) }).want(okResponse)
	upload(func() { s.next().want("POST " + rest).send(early) }).want(early).wantEnd()
	upload(func() { s.next().want("POST " + rest).reset() }).wantNetworkError()
	r.allow("", "")
	upload(func() {}).wantNetworkError()
}

func TestOnlyHarmlessRequestsAreRepeated(t *testing.T) {
	r := newRig(t, "*", "")
	s := r.site(publicIP + ":80")
	for _, method := range []string{"POST", "PATCH", "PUT", "DELETE", "GET"} {
		browser := r.browser()
		server := get(browser, s, "a.test")
		r.take()
		browser.send(ask(method, "a.test"))
		server.want(asked(method, "a.test")).Close()
		if method == "GET" {
			s.next().want(asked(method, "a.test")).send(okResponse)
			browser.want(okResponse)
			continue
		}
		browser.wantNetworkError()
		r.want("failed http://a.test net::ERR_EMPTY_RESPONSE sent=true")
	}
}

func TestPostAfterTheServerClosedAnIdleConnection(t *testing.T) {
	r := newRig(t, "*", "")
	browser, s := r.browser(), r.site(publicIP+":80")
	server := get(browser, s, "a.test")
	closeWrite(server.Conn)
	server.wantEnd()
	browser.send(ask("POST", "a.test"))
	s.next().want(asked("POST", "a.test")).send(okResponse)
	browser.want(okResponse)
}

func TestFailuresToConnectAreNamed(t *testing.T) {
	r := newRig(t, "*", "")
	r.name("gone.test")
	for host, name := range map[string]string{"gone.test:8": "NAME_NOT_RESOLVED", "a.test:8": "CONNECTION_REFUSED"} {
		r.browser().send(ask("POST", host)).wantNetworkError()
		r.wantLast("failed http://" + host + " net::ERR_" + name + " sent=false")
		r.connectTo(host).send("\x16").wantEnd()
		r.wantLast("failed https://" + host + " net::ERR_" + name + " sent=false")
	}
}

func TestBrokenResponsesAreNamed(t *testing.T) {
	r := newRig(t, "*", "")
	s := r.site(publicIP + ":80")
	const head, chunks = "HTTP/1.1 200 OK\r\n", "HTTP/1.1 200 OK\r\nTransfer-Encoding: chunked\r\n\r\n"
	for _, c := range []struct {
		name, response string
		passedOn       bool
	}{
		{"EMPTY_RESPONSE", "", false},
		{"INVALID_HTTP_RESPONSE", "SSH-2.0 x\r\n", false},
		{"RESPONSE_HEADERS_TRUNCATED", head + "A: b", false},
		{"RESPONSE_HEADERS_TOO_BIG", head + strings.Repeat("x", maxResponseHeadBytes), false},
		{"UNEXPECTED_PROXY_AUTH", "HTTP/1.1 407 Who\r\n\r\n", false},
		{"CONTENT_LENGTH_MISMATCH", head + "Content-Length: 2\r\n\r\nx", true},
		{"INCOMPLETE_CHUNKED_ENCODING", chunks + "1\r\nx\r\n", true},
		{"INVALID_CHUNKED_ENCODING", chunks + "-1\r\n", true},
	} {
		browser := r.browser().send(ask("GET", "a.test"))
		s.next().want(asked("GET", "a.test")).send(c.response).Close()
		if c.passedOn {
			browser.want(c.response).wantEnd()
		} else {
			browser.wantNetworkError()
		}
		r.wantLast("failed http://a.test net::ERR_" + c.name + " sent=true")
	}
}

func TestResetIsNotMistakenForTheEnd(t *testing.T) {
	r := newRig(t, "*", "")
	s := r.site(publicIP + ":80")
	const half = "HTTP/1.1 200 OK\r\n\r\nhalf"
	for _, start := range []func() *wire{
		func() *wire { return r.connectTo("a.test:80").send(asked("GET", "a.test")) },
		func() *wire { return r.browser().send(ask("GET", "a.test")) },
	} {
		browser := start()
		server := s.next().want(asked("GET", "a.test")).send(half)
		browser.want(half)
		server.reset()
		if _, err := browser.in.ReadByte(); !errors.Is(err, syscall.ECONNRESET) {
			t.Errorf("got %v", err)
		}
	}
	r.wantLast("failed http://a.test net::ERR_CONNECTION_RESET sent=true")
}
