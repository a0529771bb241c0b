package journal

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/protocol"
)

// A WebSocket is recorded as its handshake, to which its messages are added.

type socketStart struct {
	RequestID string    `json:"requestId"`
	URL       string    `json:"url"`
	Initiator initiator `json:"initiator"`
}

func (j *Journal) socketCreated(at place, p socketStart) {
	if j.open[p.RequestID] != nil {
		return
	}
	r := &request{browserID: p.RequestID}
	r.ID, r.Method, r.URL, r.Type = j.requests.nextID(), http.MethodGet, cut.Bytes(p.URL, maxURL), "websocket"
	r.Provenance = j.sources.ofFrame(at, "")
	var size int
	r.trace, size = j.traceOf(p.Initiator.Stack)
	j.begin(at, r, size)
}

// socketFailed reads the browser's sentence, which is all that it gives.
func (j *Journal) socketFailed(r *request, p progress) {
	p.ErrorText = p.ErrorMessage
	if at := strings.Index(p.ErrorMessage, "net::ERR_"); at >= 0 {
		p.ErrorText = p.ErrorMessage[at:]
	}
	_, code, _ := strings.Cut(p.ErrorMessage, "Unexpected response code: ")
	status, _ := strconv.Atoi(code)
	if _, atProxy := j.causes.find(r.URL, j.now()); status >= http.StatusBadRequest && !atProxy {
		j.responded(r, progress{Response: response{Status: status}})
	}
	j.failed(r, p)
}

func (j *Journal) socketOpened(r *request) {
	j.sockets[r.browserID], r.isOpenSocket = r, true
	j.end(r, 0, protocol.OutcomeOK, "")
}

func (j *Journal) socketClosed(_ place, p progress) {
	if r := j.open[p.RequestID]; r != nil {
		j.end(r, 0, protocol.OutcomeCancelled, "")
	}
	if r := j.sockets[p.RequestID]; r != nil {
		delete(j.sockets, p.RequestID)
		r.isOpenSocket, r.Closed = false, true
		j.requests.touch(r, 0)
	}
}
