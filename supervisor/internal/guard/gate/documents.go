package gate

import (
	"strings"

	"github.com/chromedp/cdproto/fetch"
	"github.com/chromedp/cdproto/network"

	"github.com/tabrein/tabrein/cdp"
	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
)

// The proxy alone would let a refused navigation replace the page with an error, and cannot tell a
// top document from a resource. So documents are judged here, before they are requested.

func (p *Port) guardsDocuments() bool {
	return p.route.proxy != nil || p.exposed || p.grant.Allowed != nil
}

func (a *attachment) interceptDocuments(on bool) {
	if !on {
		cdp.Post(a.session(), fetch.Disable, struct{}{})
		return
	}
	a.insist(fetch.CommandEnable, fetch.EnableParams{HandleAuthRequests: new(a.port.route.proxy != nil), Patterns: []*fetch.RequestPattern{
		{ResourceType: network.ResourceTypeDocument, RequestStage: fetch.RequestStageRequest},
	}}, func() {})
}

func (a *attachment) judgeDocument(e cdp.Event) {
	ev, err := cdp.Decode[struct {
		ID      fetch.RequestID `json:"requestId"`
		FrameID string          `json:"frameId"`
		Request struct {
			URL string `json:"url"`
		} `json:"request"`
	}](e)
	if err != nil {
		return // It stays paused.
	}
	p := a.port
	origin, hasOrigin := policy.OriginOf(ev.Request.URL)
	decision := p.callPolicy().MayLoad(origin)
	if ev.FrameID == a.tab || p.policy.App && !hasOrigin {
		decision = p.callPolicy().MayRead(ev.Request.URL)
	}
	if decision.Allow {
		cdp.Post(a.session(), fetch.ContinueRequest, fetch.ContinueRequestParams{RequestID: ev.ID})
		return
	}
	name := origin.String()
	if !hasOrigin {
		scheme, _, _ := strings.Cut(ev.Request.URL, ":")
		name = scheme + ":"
	}
	p.noteBlocked(name)
	p.out.notify(protocol.GateBlocked, protocol.BlockedDocument{FrameID: ev.FrameID, Origin: name})
	cdp.Post(a.session(), fetch.FailRequest, fetch.FailRequestParams{RequestID: ev.ID, ErrorReason: network.ErrorReasonAborted})
}
