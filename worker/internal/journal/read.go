package journal

import (
	"context"
	"slices"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/worker/internal/sourcemap"
)

// maxTraces bounds the requests, and the errors, in diagnostics.
const maxTraces = 200

// Messages returns the console messages that are new or were repeated after a version.
func (j *Journal) Messages(after int) protocol.Listing[protocol.Message] {
	j.mu.Lock()
	defer j.mu.Unlock()
	return list(&j.messages, after, func(m *message) protocol.Message { return m.Message })
}

// MessagesInSource is Messages as a reader wants them: with nested values, and positions in the sources.
func (j *Journal) MessagesInSource(ctx context.Context, pages Pages, after int) protocol.Listing[protocol.Message] {
	j.awaitNested(ctx)
	j.mu.Lock()
	recorded := list(&j.messages, after, func(m *message) message { return *m })
	j.mu.Unlock()
	ctx, cancel := context.WithTimeout(ctx, sourcemap.Patience)
	defer cancel()
	// Time may run out, and the newest errors matter most.
	for _, errors := range []bool{true, false} {
		for i, m := range slices.Backward(recorded.Entries) {
			if (m.Level == protocol.LevelError) != errors {
				continue
			}
			if fetch := pages(m.From); fetch != nil {
				j.mapMessage(ctx, fetch, &recorded.Entries[i].Message, m.trace)
			}
		}
	}
	out := protocol.Listing[protocol.Message]{Version: recorded.Version, Dropped: recorded.Dropped}
	for _, m := range recorded.Entries {
		if n := len(out.Entries); n > 0 && repeats(out.Entries[n-1], m.Message) {
			out.Entries[n-1].Count += m.Count
		} else {
			out.Entries = append(out.Entries, m.Message)
		}
	}
	return out
}

// Exchanges returns the requests that began or progressed after a version.
func (j *Journal) Exchanges(after int) protocol.Listing[protocol.Exchange] {
	j.mu.Lock()
	defer j.mu.Unlock()
	return list(&j.requests, after, func(r *request) protocol.Exchange {
		e := r.Exchange
		if kept := j.streams.of(r); len(kept) > 0 {
			e.Last = new(kept[len(kept)-1])
		}
		return e
	})
}

// Exchange returns all that is kept of one request.
func (j *Journal) Exchange(ctx context.Context, pages Pages, id int) (d protocol.ExchangeDetail, err error) {
	r, err := j.request(id)
	if err != nil {
		return d, err
	}
	j.awaitBody(ctx, r)
	var sent trace
	j.update(func() { d, sent = j.detail(r), r.trace })
	if fetch := pages(d.From); fetch != nil {
		ctx, cancel := context.WithTimeout(ctx, sourcemap.Patience)
		defer cancel()
		d.Stack = named(j.Files.Mapper(sent.version, fetch).Own(ctx, sent.frames, filesInDetail), d.From)
	}
	return d, nil
}

func (j *Journal) request(id int) (*request, error) {
	j.mu.Lock()
	defer j.mu.Unlock()
	for r := range j.requests.all {
		if r.ID == id {
			return r, nil
		}
	}
	if id >= 1 && id <= j.requests.lastID {
		return nil, fault.Errorf(fault.NotFound, "Request r%d was dropped to make room for newer ones.", id).
			WithHint("Make the page send it again, then list the requests.")
	}
	return nil, fault.Errorf(fault.NotFound, "There is no request r%d.", id).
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
