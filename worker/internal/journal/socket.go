package journal

import (
	"net/http"
	"strconv"
	"strings"

	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/protocol"
)

// A WebSocket is recorded as its handshake. Its messages are not.

type socketStart struct {
	RequestID string `json:"requestId"`
	URL       string `json:"url"`
}

func (j *Journal) socketCreated(at place, p socketStart) {
	if j.open[p.RequestID] != nil {
		return
	}
	r := &request{browserID: p.RequestID}
	r.ID, r.Method, r.URL, r.Type = j.requests.nextID(), http.MethodGet, cut.Bytes(p.URL, maxURL), "websocket"
	r.Provenance = j.sources.ofFrame(at, "")
	j.begin(at, r, 0)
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

func (j *Journal) socketClosed(r *request, _ progress) { j.end(r, 0, protocol.OutcomeCancelled, "") }
