package supervisor_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/supervisor"
)

func code(err error) string {
	if failure, ok := errors.AsType[*supervisor.Error](err); ok {
		return failure.Code
	}
	return ""
}

func TestOptionsReachThePolicyAndFailuresAreErrors(t *testing.T) {
	if _, err := supervisor.New(supervisor.Options{AllowedOrigins: []string{"https://*.test"}}); code(err) != "INVALID_ARGUMENT" {
		t.Errorf("a wildcard: %v", err)
	}
	s, err := supervisor.New(supervisor.Options{StateDir: t.TempDir(), AllowedOrigins: []string{"https://app.test"},
		Credentials: []string{"pw=env:PW"}})
	if err != nil {
		t.Fatal(err)
	}
	defer s.Close()
	if reply, err := s.Call(t.Context(), "tab_list", nil); err != nil || !strings.Contains(string(reply.JSON), `"credentials":["pw"]`) {
		t.Errorf("%s, %v", reply.JSON, err)
	}
	if reply, err := s.Call(t.Context(), "tab_open", map[string]string{"url": "https://other.test"}); code(err) != "ORIGIN_BLOCKED" ||
		reply.Text != err.Error() {
		t.Errorf("%s, %v", reply.Text, err)
	}
}
