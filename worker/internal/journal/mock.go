package journal

import (
	"slices"

	"github.com/tabrein/tabrein/internal/cut"
	"github.com/tabrein/tabrein/internal/protocol"
)

// maxEarlyMocks bounds the mocked requests that wait for the browser to tell of them.
const maxEarlyMocks = 256

func (j *Journal) mocked(_ place, m protocol.MockedRequest) {
	m.URL = cut.Bytes(m.URL, maxURL)
	j.earlyMocks = append(j.earlyMocks[max(0, len(j.earlyMocks)+1-maxEarlyMocks):], m)
	if r := j.open[m.ID]; r != nil {
		j.claimMock(r)
	}
}

// claimMock marks and reports a request, if a route has taken it. The hops of a redirect share an id.
func (j *Journal) claimMock(r *request) {
	at := slices.IndexFunc(j.earlyMocks, func(m protocol.MockedRequest) bool { return m.ID == r.browserID && m.URL == r.URL })
	if at < 0 || r.Mocked {
		return
	}
	r.Mocked = true
	j.outbox = append(j.outbox, protocol.Event{
		Kind: protocol.EventMocked, Origin: r.From, Method: r.Method, URL: r.URL, Text: j.earlyMocks[at].How,
	})
	j.earlyMocks = slices.Delete(j.earlyMocks, at, at+1)
}
