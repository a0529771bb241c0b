package scenario

import (
	"slices"
	"strings"
	"testing"

	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/report"
)

func TestATokenIsHiddenWhereOutputIsCut(t *testing.T) {
	cat, err := catalog.New(defaults().Settings, "", nil)
	if err != nil {
		t.Fatal(err)
	}
	defer cat.Close()
	// Only the key shows that this is a secret, and it lies before the part that is kept.
	const value = "opensesame\n"
	outcome := report.Scenario{ServerOutput: "password=" + value + strings.Repeat(".", maxOutputBytes-len(value))}

	(&runner{secrets: cat}).redact(&outcome, nil)

	if got := outcome.ServerOutput; strings.Contains(got, "sesame") || !strings.HasPrefix(got, "…") {
		t.Errorf("the output starts with %.30q", got)
	}
}

func TestEverySourceOfASuiteIsHiddenWhateverItsName(t *testing.T) {
	suite := load(t, defaults(), folder(t,
		"a.json", file(`"credentials": {"pw": {"env": "A"}, "pw-3": {"env": "B"}},`), "b.json", file(`"credentials": {"pw": {"env": "C"}},`)))
	if kept := withoutSecrets([]string{"A=1", "B=2", "C=3", "D=4"}, suite.withAllCredentials()); !slices.Equal(kept, []string{"D=4"}) {
		t.Errorf("a server would inherit %q", kept)
	}
}
