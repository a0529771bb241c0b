package journal

import (
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
)

// maxTraces bounds the requests, and the errors, in diagnostics.
const maxTraces = 200

// Messages returns the console messages that are new or were repeated after a version.
func (j *Journal) Messages(after int) protocol.Listing[protocol.Message] {
	j.mu.Lock()
	defer j.mu.Unlock()
	return list(&j.messages, after, func(m *message) protocol.Message { return m.Message })
}

// Exchanges returns the requests that began or progressed after a version.
func (j *Journal) Exchanges(after int) protocol.Listing[protocol.Exchange] {
	j.mu.Lock()
	defer j.mu.Unlock()
	return list(&j.requests, after, func(r *request) protocol.Exchange { return r.Exchange })
}

// Exchange returns all that is kept of one request.
func (j *Journal) Exchange(id int) (protocol.ExchangeDetail, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for r := range j.requests.all {
		if r.ID == id {
			return r.detail(j.captureAll), nil
		}
	}
	if id >= 1 && id <= j.requests.lastID {
		return protocol.ExchangeDetail{}, fault.Errorf(fault.NotFound, "Request r%d was dropped to make room for newer ones.", id).
			WithHint("Make the page send it again, then list the requests.")
	}
	return protocol.ExchangeDetail{}, fault.Errorf(fault.NotFound, "There is no request r%d.", id).
		WithHint("Leave out request_id to list the requests.")
}

// Diagnostics returns the latest requests and errors, reduced to what evidence may hold.
func (j *Journal) Diagnostics() protocol.Diagnostics {
	j.mu.Lock()
	defer j.mu.Unlock()
	d := protocol.Diagnostics{Requests: []protocol.RequestTrace{}, Errors: []protocol.ErrorTrace{}}
	for r := range j.requests.all {
		d.Requests = append(d.Requests, protocol.RequestTrace{Method: r.Method, Origin: originOf(r.URL), Status: r.Status, Outcome: r.Outcome})
	}
	for m := range j.messages.all {
		if m.Level == protocol.LevelError {
			d.Errors = append(d.Errors, protocol.ErrorTrace{Class: m.class, Origin: originOf(m.URL), Line: m.Line, Column: m.Column})
		}
	}
	requests, errors := max(len(d.Requests)-maxTraces, 0), max(len(d.Errors)-maxTraces, 0)
	d.Requests, d.Errors = d.Requests[requests:], d.Errors[errors:]
	d.Dropped = j.requests.dropped + j.messages.dropped + requests + errors
	return d
}
