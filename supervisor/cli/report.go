package cli

import (
	"errors"
	"io"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"
	"github.com/spf13/pflag"

	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/report"
)

func reportCommand() *cobra.Command {
	var outputs reportOutputs
	merge := &cobra.Command{
		Use:   "merge FILE...",
		Short: "Join the JSON reports of a suite's shards",
		Long: "Join the JSON reports of a suite's shards.\n\n" +
			"Exits as tabrein test would have, and with 2 if a shard is missing, repeated or from another suite.",
		Example: "  tabrein report merge shard-*.json --report junit.xml",
		Args:    cobra.MinimumNArgs(1),
		RunE: func(cmd *cobra.Command, paths []string) error {
			isInput := func(path string) bool {
				return slices.ContainsFunc(paths, func(input string) bool { return namesSameFile(input, path) })
			}
			if err := outputs.check(cmd, isInput); err != nil {
				return err
			}
			pictures, err := newPictures()
			if err != nil {
				return err
			}
			defer pictures.Close()
			merged, err := report.Merge(paths, pictures)
			if outputs.holdsPictures = true; err == nil {
				err = outputs.write(cmd, merged, pictures)
			}
			if err == nil && outputs.format.value == "human" {
				err = merged.WriteHuman(cmd.OutOrStdout())
			}
			if err != nil {
				return err
			}
			return verdictOf(merged)
		},
	}
	outputs.register(merge.Flags())
	cmd := parent("report", "Work with the reports of tabrein test", merge)
	cmd.RunE = func(*cobra.Command, []string) error {
		return invalid("report needs a command.").WithHint("See `tabrein report merge --help`.")
	}
	return cmd
}

// reportOutputs are the flags that say where a report goes.
type reportOutputs struct {
	format     *choice
	path, html string
	// holdsPictures puts them in a JSON file too.
	holdsPictures bool
}

func newPictures() (*report.Pictures, error) {
	pictures, err := report.NewPictures()
	if err != nil {
		return nil, invalid("There is nowhere to keep the report's pictures: %v.", err).WithHint("Set TMPDIR to a folder that you can write to.")
	}
	return pictures, nil
}

func (o *reportOutputs) isJUnit() bool {
	return o.format.value == "junit" || o.format.value == "human" && strings.EqualFold(filepath.Ext(o.path), ".xml")
}

func (o *reportOutputs) writesJSON() bool { return o.path != "" && !o.isJUnit() }

func (o *reportOutputs) register(set *pflag.FlagSet) {
	o.format = newChoice("human", "json", "junit")
	set.Var(o.format, "format", "the form of standard output and of --report")
	set.StringVar(&o.path, "report", "", "write the report to `PATH` too; with --format human, as JUnit if it ends in .xml, else as JSON")
	set.StringVar(&o.html, "html", "", "write one self-contained page to `PATH`")
}

// check refuses, before any work, a file that could not be written or that isInput says is read.
func (o *reportOutputs) check(cmd *cobra.Command, isInput func(path string) bool) error {
	for _, output := range [][2]string{{"report", o.path}, {"html", o.html}} {
		flag, path := output[0], output[1]
		if !cmd.Flags().Changed(flag) {
			continue
		}
		if err := userfile.CheckPrivate(path); err != nil {
			return invalid("--%s: %v.", flag, err)
		}
		if isInput(path) || flag == "html" && namesSameFile(path, o.path) {
			return invalid("--%s would replace %s, which this command also uses.", flag, path).WithHint("Give another path.")
		}
	}
	return nil
}

// namesSameFile also holds for a file that is not there yet, and never for an empty path.
func namesSameFile(a, b string) bool {
	absA, _ := filepath.Abs(a)
	absB, _ := filepath.Abs(b)
	return a != "" && b != "" && (absA == absB || userfile.Same(a, b))
}

// write tries every output but the human lines, so that one failure loses no other.
func (o *reportOutputs) write(cmd *cobra.Command, r *report.Report, pictures *report.Pictures) error {
	form, isHuman := r.WriteJSON, o.format.value == "human"
	if o.isJUnit() {
		form = r.WriteJUnit
	}
	var errs []error
	if o.holdsPictures && o.writesJSON() {
		errs = append(errs, userfile.StreamPrivate(o.path, func(w io.Writer) error { return r.WriteJSONWith(w, pictures) }))
	} else if o.path != "" {
		errs = append(errs, userfile.StreamPrivate(o.path, form))
	}
	if o.html != "" {
		errs = append(errs, userfile.StreamPrivate(o.html, func(w io.Writer) error { return r.WriteHTML(w, pictures) }))
	}
	if !isHuman {
		errs = append(errs, form(cmd.OutOrStdout()))
	}
	return errors.Join(errs...)
}
