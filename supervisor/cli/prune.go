package cli

import (
	"cmp"
	"encoding/json"
	"fmt"
	"io"
	"math"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/dustin/go-humanize"
	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/artifacts"
	"github.com/tabrein/tabrein/internal/printable"
	"github.com/tabrein/tabrein/internal/terminal"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/setup/statedir"
)

// maxListedFiles is how many files prune shows a person. JSON has them all.
const maxListedFiles = 20

type pruneOptions struct {
	olderThan      string
	dryRun, asJSON bool
}

func pruneCommand() *cobra.Command {
	var o pruneOptions
	cmd := &cobra.Command{
		Use:   "prune [KIND | PATH | all]...",
		Short: "Show what the state folder holds, and remove what you pick",
		Long: `Show what the state folder holds, and remove what you pick: a kind, a file, a session's folder,
or all. With no pick nothing is removed; a terminal asks for one. Files that are in use always stay.
Profiles are only shown: ` + "`tabrein profile remove`" + ` deletes one.

Kinds: ` + strings.Join(statedir.Kinds(), ", ") + ".",
		Example: "  tabrein prune\n  tabrein prune downloads pdfs --older-than 30d\n  tabrein prune all --dry-run --json",
	}
	cmd.Flags().StringVar(&o.olderThan, "older-than", "", "leave out files that changed within this `time`, such as 30d or 12h")
	cmd.Flags().BoolVar(&o.dryRun, "dry-run", false, "say what would be removed, and remove nothing")
	cmd.Flags().BoolVar(&o.asJSON, "json", false, "print JSON")
	return withSettings(cmd, func(settings config.Settings, picks []string) error { return o.run(cmd, settings, picks) })
}

func (o *pruneOptions) run(cmd *cobra.Command, settings config.Settings, picks []string) error {
	age, err := parseAge(o.olderThan)
	if err != nil {
		return err
	}
	dir, err := statedir.Read(settings.StateDir, settings.MaxDownloadBytes)
	if err != nil {
		return err
	}
	out, offered := cmd.OutOrStdout(), dir.OlderThan(age)
	if len(picks) == 0 && !o.asJSON {
		listed := showStateDir(out, dir, offered)
		if len(offered) > 0 && talksToPerson(cmd) {
			picks = askForPicks(cmd, listed)
		}
		if len(picks) == 0 {
			return say(cmd, "Nothing was removed. Name kinds or paths to remove, as in `tabrein prune downloads --older-than 30d`.")
		}
	}
	picked, err := dir.Pick(offered, picks)
	if err != nil {
		return err
	}
	result := dir.Remove(cmd.Context(), picked, o.dryRun)
	if o.asJSON {
		dir.Files = dir.OlderThan(age)
		err = json.NewEncoder(out).Encode(struct {
			OK bool `json:"ok"`
			*statedir.Dir
			statedir.Result
		}{len(result.Failed) == 0, dir, result})
	} else {
		showRemoval(out, result)
	}
	if err == nil && len(result.Failed) > 0 {
		return exitCode(exitFailed)
	}
	return cmp.Or(err, cmd.Context().Err())
}

// parseAge adds days to Go's durations.
func parseAge(text string) (time.Duration, error) {
	unit, hours := time.Duration(1), cmp.Or(text, "0")
	if days, ok := strings.CutSuffix(text, "d"); ok {
		unit, hours = 24, days+"h"
	}
	age, err := time.ParseDuration(hours)
	if err != nil || age < 0 || age > math.MaxInt64/unit || unit > 1 && strings.ContainsAny(text, "hms") {
		return 0, invalid("--older-than %.40q is not a time.", text).WithHint("Give one such as 30d, 12h or 90m.")
	}
	return age * unit, nil
}

func byteSize(n int64) string { return humanize.IBytes(uint64(n)) }

// showStateDir returns the files that it has numbered.
func showStateDir(out io.Writer, dir *statedir.Dir, files []artifacts.File) []artifacts.File {
	fmt.Fprintf(out, "%s: saved files take %s of %s.\n\n", printable.Escape(dir.Path), byteSize(dir.SavedBytes), byteSize(dir.LimitBytes))
	table := newTable(out)
	defer table.Flush()
	fmt.Fprintln(table, "KIND\tFILES\tSIZE\tREMOVED")
	for _, kind := range statedir.Kinds() {
		if some := statedir.OfKind(files, kind); len(some) > 0 {
			when := "only if you pick it"
			if artifacts.Kind(kind).Expires() {
				when = "also by itself, within 7 days"
			}
			fmt.Fprintf(table, "%s\t%d\t%s\t%s\n", kind, len(some), byteSize(statedir.Bytes(some)), when)
		}
	}
	for _, p := range dir.Profiles {
		fmt.Fprintf(table, "profile %s\t\t%s\tby `tabrein profile remove %[1]s`\n", p.Name, byteSize(p.Bytes))
	}
	largest := slices.SortedStableFunc(slices.Values(files), func(a, b artifacts.File) int { return cmp.Compare(b.Bytes, a.Bytes) })
	if largest = largest[:min(len(largest), maxListedFiles)]; len(largest) > 0 {
		fmt.Fprintln(table, "\n#\tSIZE\tCHANGED\tLARGEST FILES")
	}
	for i, f := range largest {
		name := printable.Escape(strings.TrimPrefix(f.Path, dir.Path+"/"))
		if f.InUse {
			name += " (in use)"
		}
		fmt.Fprintf(table, "%d\t%s\t%s\t%s\n", i+1, byteSize(f.Bytes), f.Modified.Format(time.DateOnly), name)
	}
	fmt.Fprintln(table)
	return largest
}

func askForPicks(cmd *cobra.Command, listed []artifacts.File) []string {
	fmt.Fprint(cmd.OutOrStdout(), "Remove which? Give numbers, kinds or all; Enter removes nothing: ")
	line, err := terminal.ReadLine(cmd.Context(), cmd.InOrStdin())
	if err != nil {
		return nil
	}
	picks := strings.Fields(strings.ReplaceAll(line, ",", " "))
	for i, pick := range picks {
		if n, err := strconv.Atoi(pick); err == nil && n >= 1 && n <= len(listed) {
			picks[i] = listed[n-1].Path
		}
	}
	return picks
}

func showRemoval(out io.Writer, r statedir.Result) {
	verb := "Removed"
	if r.DryRun {
		verb = "Would remove"
		for _, f := range r.Removed {
			fmt.Fprintln(out, printable.Escape(f.Path))
		}
	}
	fmt.Fprintf(out, "%s %s, %s.\n", verb, counted(len(r.Removed), "file"), byteSize(r.FreedBytes))
	if len(r.InUse) > 0 {
		fmt.Fprintf(out, "Left %s in use by a running session. Close it first.\n", counted(len(r.InUse), "file"))
	}
	for _, f := range r.Failed {
		fmt.Fprintf(out, "Could not remove %s: %s.\n", printable.Escape(f.Path), printable.Escape(f.Error))
	}
}
