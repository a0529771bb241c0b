package mcp_test

import (
	"strings"
	"testing"
)

func TestStatelessClientIsRefusedWhatIsNotDeclared(t *testing.T) {
	t.Parallel()
	h := startHTTP(t, nil)
	for protocol, refused := range map[string]bool{statelessProtocol: true, sessionsProtocol: false} {
		session := h.connect("/ada", protocol).Session
		_, prompts := session.ListPrompts(t.Context(), nil)
		_, resources := session.ListResources(t.Context(), nil)
		for _, err := range []error{prompts, resources} {
			if (err != nil) != refused || refused && !strings.Contains(strings.ToLower(err.Error()), "not found") {
				t.Errorf("%s: %v", protocol, err)
			}
		}
		if _, err := h.connect("/ada", protocol).Session.ListTools(t.Context(), nil); err != nil {
			t.Errorf("%s: %v", protocol, err)
		}
	}
}
