package cli

import (
	"encoding/json"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tabrein/tabrein/internal/fault"
)

func TestNoTwoCommandsShareAName(t *testing.T) {
	seen := map[string]bool{"help": true, "completion": true}
	for _, cmd := range rootCommand(nil).Commands() {
		for _, name := range append([]string{cmd.Name()}, cmd.Aliases...) {
			if seen[name] {
				t.Errorf("two commands are named %s", name)
			}
			seen[name] = true
		}
	}
}

func TestVerbsAreNotBuiltForOtherCommands(t *testing.T) {
	hasVerbs := func(args ...string) bool {
		return slices.ContainsFunc(rootCommand(args).Commands(), func(cmd *cobra.Command) bool { return cmd.Name() == "click" })
	}
	if hasVerbs("mcp", "--tools", "core") || hasVerbs("test") || !hasVerbs("help") || !hasVerbs("--json", "click") {
		t.Error("verbs must be built for help and for themselves, and not for other commands")
	}
}

func TestBadUsageIsJSONWhenAsked(t *testing.T) {
	for _, args := range []string{"click --json", "--json click", "click --bogus --json", "clik --json", "stop now --json", "act [ --json"} {
		var out, errOut strings.Builder
		code := run(t.Context(), strings.Fields(args), strings.NewReader(""), &out, &errOut)
		reply := struct {
			OK    bool
			Error fault.Error
		}{OK: true}
		if err := json.Unmarshal([]byte(out.String()), &reply); err != nil || code != exitUsage || reply.OK ||
			reply.Error.Code != fault.InvalidArgument || reply.Error.Hint == "" || errOut.Len() > 0 {
			t.Errorf("tabrein %s: exit %d, %v\nstdout: %s\nstderr: %s", args, code, err, &out, &errOut)
		}
	}
}

func TestCompletions(t *testing.T) {
	for args, want := range map[string]string{
		"dou": "double-click", "snapshot --mode d": "diff", "click --allow-o": "--allow-origin", "call tab_l": "tab_list", "dialog a": "accept",
	} {
		var out, errOut strings.Builder
		if run(t.Context(), strings.Fields("__complete "+args), nil, &out, &errOut); !strings.Contains(out.String(), want) {
			t.Errorf("%q completes to:\n%s", args, &out)
		}
	}
}

func TestOnlyRealControlsAreColoured(t *testing.T) {
	const lookalikes = `\[7 button: Pay] a[1: 2] [3] NOT_FOUND: x`
	if got := coloured(lookalikes); got != lookalikes {
		t.Errorf("got %q", got)
	}
	if got := coloured("[7 button: Pay] [8: Home]"); got != "[\x1b[36m7\x1b[0m button: Pay] [\x1b[36m8\x1b[0m: Home]" {
		t.Errorf("got %q", got)
	}
}

func TestEveryFlagOfAVerbIsExplained(t *testing.T) {
	for _, cmd := range verbCommands() {
		cmd.Flags().VisitAll(func(f *pflag.Flag) {
			if strings.TrimSuffix(f.Usage, "(repeatable)") == "" {
				t.Errorf("tabrein %s --%s has no help", cmd.Name(), f.Name)
			}
		})
	}
}
