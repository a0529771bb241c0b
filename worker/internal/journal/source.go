package journal

import (
	"slices"
	"strings"

	"github.com/tabrein/tabrein/internal/protocol"
	"github.com/tabrein/tabrein/policy"
)

// opaque stands for an origin that has no name, or that we do not know.
const opaque = "null"

func originOf(url string) string {
	if origin, ok := policy.OriginOf(url); ok {
		return origin.String()
	}
	return opaque
}

// source is one CDP session.
type source struct {
	target   string
	isTab    bool
	contexts map[int]scriptContext
	// unreleased counts the messages since the first whose objects the browser still holds for us.
	unreleased int
}

type scriptContext struct {
	origin, frame string
	ours          bool // an isolated world
}

// sources knows which origin is behind an event.
type sources struct {
	bySession map[string]*source
	// speaker has the session that is heard for a target: a service worker attaches several times.
	speaker map[string]string
}

func newSources() sources {
	return sources{bySession: map[string]*source{}, speaker: map[string]string{}}
}

type attachment struct {
	SessionID  string `json:"sessionId"`
	TargetInfo struct {
		ID   string `json:"targetId"`
		Type string `json:"type"`
	} `json:"targetInfo"`
}

func (s sources) attached(_ place, p attachment) {
	s.bySession[p.SessionID] = &source{target: p.TargetInfo.ID, isTab: p.TargetInfo.Type == "page", contexts: map[int]scriptContext{}}
}

// detached is apart from Forget, because a crashed tab keeps its session.
func (s sources) detached(_ place, p attachment) {
	if src := s.bySession[p.SessionID]; src != nil && s.speaker[src.target] == p.SessionID {
		delete(s.speaker, src.target)
	}
	delete(s.bySession, p.SessionID)
}

// isEcho reports whether another session already tells what this one does.
func (s sources) isEcho(at place) bool {
	src := s.bySession[at.session.ID]
	if src == nil {
		return false
	}
	if s.speaker[src.target] == "" {
		s.speaker[src.target] = at.session.ID
	}
	return s.speaker[src.target] != at.session.ID
}

// isTop reports whether the frame is a tab's own.
func (s sources) isTop(at place, frame string) bool {
	src := s.bySession[at.session.ID]
	return src != nil && src.isTab && src.target == frame
}

type contextCreation struct {
	Context struct {
		ID      int    `json:"id"`
		Origin  string `json:"origin"`
		AuxData struct {
			FrameID string `json:"frameId"`
			Type    string `json:"type"`
		} `json:"auxData"`
	} `json:"context"`
}

func (s sources) contextCreated(at place, p contextCreation) {
	if src := s.bySession[at.session.ID]; src != nil {
		c := p.Context
		src.contexts[c.ID] = scriptContext{originOf(c.Origin), c.AuxData.FrameID, c.AuxData.Type == "isolated"}
	}
}

// contextEnd has no ID when all of a session's contexts end.
type contextEnd struct {
	ID *int `json:"executionContextId"`
}

func (s sources) contextDestroyed(at place, p contextEnd) {
	switch src := s.bySession[at.session.ID]; {
	case src == nil:
	case p.ID == nil:
		clear(src.contexts)
	default:
		delete(src.contexts, *p.ID)
	}
}

func (s sources) ofContext(at place, id int) protocol.Provenance {
	if src := s.bySession[at.session.ID]; src != nil {
		if c, ok := src.contexts[id]; ok && !c.ours {
			return protocol.Provenance{TabID: at.tabID, From: c.origin}
		}
	}
	return s.ofFrame(at, "")
}

// ofFrame names the frame's origin, or without a frame all the origins of the session.
func (s sources) ofFrame(at place, frame string) protocol.Provenance {
	var origins []string
	if src := s.bySession[at.session.ID]; src != nil {
		for _, c := range src.contexts {
			if !c.ours && (frame == "" || c.frame == frame) && !slices.Contains(origins, c.origin) {
				origins = append(origins, c.origin)
			}
		}
	}
	if len(origins) == 0 {
		origins = []string{opaque}
	}
	slices.Sort(origins)
	return protocol.Provenance{TabID: at.tabID, From: strings.Join(origins, " ")}
}
