// Package doctor checks what Tabrein needs, and says how to mend what is missing. It must never show
// a secret's value, contact a model service, or start or touch a browser unless it is told to launch.
package doctor

import (
	"cmp"
	"context"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/tabrein/tabrein/artifacts"
	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
)

// Status is a check's outcome.
type Status string

// The outcomes.
const (
	OK      Status = "ok"
	Warning Status = "warning" // Tabrein works, but perhaps not as meant
	Failed  Status = "failed"
)

// Check is one finding. Every one that is not OK has a remedy.
type Check struct {
	Name   string `json:"name"`
	Status Status `json:"status"`
	Detail string `json:"detail"`
	Remedy string `json:"remedy,omitempty"`
}

// Report is all the findings. It is OK if none failed.
type Report struct {
	OK     bool    `json:"ok"`
	Checks []Check `json:"checks"`
}

// Run checks everything. With launch, it also opens a session in each configured browser.
func Run(ctx context.Context, flags config.Flags, launch bool) Report {
	settings, explained, err := config.Explain(flags)
	if err != nil {
		// What else can be said would be about settings that are not the user's.
		return report([]Check{failure("settings", err), confinement(ctx, false)})
	}
	vault := credential.NewVault(settings.Grants, os.LookupEnv)
	return report(slices.Concat(
		browsers(ctx, settings, launch),
		[]Check{confinement(ctx, settings.RequireConfinement)},
		files(explained),
		[]Check{origins(settings), stateFolder(settings.StateDir)},
		credentials(ctx, settings, vault),
		models(settings, vault),
	))
}

func report(checks []Check) Report {
	return Report{!slices.ContainsFunc(checks, func(c Check) bool { return c.Status == Failed }), checks}
}

func fine(name, format string, args ...any) Check {
	return Check{Name: name, Status: OK, Detail: fmt.Sprintf(format, args...)}
}

func failure(name string, err error) Check {
	cause := fault.AsError(err, fault.InvalidArgument)
	return Check{name, Failed, cause.Message, cmp.Or(cause.Hint, "Mend that, then run `tabrein doctor` again.")}
}

func files(explained config.Report) []Check {
	var read []string
	for _, file := range explained.Files {
		if !file.Trusted {
			file.Path += " (not trusted)"
		}
		read = append(read, file.Path)
	}
	checks := []Check{fine("settings", "No file.")}
	if read != nil {
		checks[0].Detail = "Read " + strings.Join(read, ", ") + "."
	}
	for _, warning := range explained.Warnings {
		checks = append(checks, Check{"settings", Warning, warning, "`tabrein config show` lists what is in force."})
	}
	return checks
}

func origins(s config.Settings) Check {
	switch allowed := s.Policy.Allowed.Strings(); {
	case !s.Policy.Restricted():
		return fine("origins", "Sessions may go anywhere; allowed_origins or --allow-origin limits that.")
	case len(allowed) == 0:
		return Check{"origins", Warning, "No origin is allowed.", "Add one to allowed_origins in every layer that lists any."}
	default:
		return fine("origins", "Sessions may go to %s.", strings.Join(allowed, ", "))
	}
}

func stateFolder(dir string) Check {
	// A server's store has stricter rules than a single file, but opening it writes nothing.
	store, err := artifacts.OpenSessions(dir, 0)
	if err == nil {
		err = userfile.CheckPrivate(filepath.Join(store.Dir(), "probe"))
	}
	if err != nil {
		return Check{"state", Failed, fmt.Sprintf("%s cannot be used: %v.", dir, err), "Give another folder with --state-dir."}
	}
	return fine("state", "%s", dir)
}
