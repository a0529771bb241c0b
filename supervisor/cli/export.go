package cli

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/spf13/cobra"

	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/front/scenario"
	"github.com/tabrein/tabrein/supervisor/internal/playwright"
	"github.com/tabrein/tabrein/supervisor/internal/report"
)

// fileExport is what `tabrein export` does with a scenario file, which needs no session.
type fileExport struct {
	replay       bool
	out, baseURL string
}

func (f *fileExport) register(cmd *cobra.Command) {
	cmd.Flags().BoolVar(&f.replay, "replay", false, "of a scenario: run it first, to learn plain locators")
	cmd.Flags().StringVar(&f.out, "out", "", "of a scenario: write or replace `PATH`; - is standard output")
	cmd.Flags().StringVar(&f.baseURL, "base-url", "", "of a scenario: take it to be at `URL`")
}

// takes reports whether the command line is about a file.
func (f *fileExport) takes(cmd *cobra.Command, words []string) (bool, error) {
	format := cmd.Flags().Lookup("format").Value.String()
	isScenario := func(word string) bool {
		return slices.Contains([]string{".json", ".jsonc"}, strings.ToLower(filepath.Ext(word)))
	}
	switch namesFile := strings.EqualFold(format, "playwright") && slices.ContainsFunc(words, isScenario); {
	case namesFile && len(words) > 1:
		return false, invalid("One scenario file is exported at a time.").WithHint("Run the command for each.")
	case !namesFile && *f != fileExport{}:
		return false, invalid("--replay, --out and --base-url are for a scenario file.").
			WithHint("Write `tabrein export --format playwright FILE.json`.")
	default:
		return namesFile, nil
	}
}

func (f *fileExport) run(cmd *cobra.Command, path string, flags config.Flags, asJSON bool) error {
	settings, err := loadSettings(cmd, flags)
	if err != nil {
		return err
	}
	suite, err := scenario.Load([]string{path}, scenario.Options{Settings: settings, BaseURL: f.baseURL})
	if err != nil {
		return invalid("%v", err)
	}
	if suite.Reads(f.out) {
		return invalid("--out is a file that the scenario needs.").WithHint("Give another path.")
	}
	file, err := suite.Playwright(cmd.Context(), f.replay)
	if err != nil {
		return err
	}
	written, err := f.write(cmd, strings.TrimSuffix(path, filepath.Ext(path))+playwright.Extension, file.Source)
	if err != nil {
		return err
	}
	if asJSON && written != "" {
		return printJSON(cmd.OutOrStdout(), struct {
			Path      string   `json:"path"`
			Steps     int      `json:"steps"`
			Variables []string `json:"variables,omitempty"`
			Notes     []string `json:"notes,omitempty"`
		}{written, file.Steps, file.Variables, file.Notes}, "")
	}
	if len(file.Variables) > 0 {
		warn(cmd, report.OneLine(fmt.Sprintf("To run it, set %s.", strings.Join(file.Variables, ", "))))
	}
	if warn(cmd, file.Notes...); written == "" {
		return nil
	}
	return say(cmd, "%s", report.OneLine(written))
}

// write returns the path, or "" for standard output. Only --out replaces a test, since someone may have edited it.
func (f *fileExport) write(cmd *cobra.Command, path string, source []byte) (string, error) {
	if f.out == "-" {
		_, err := cmd.OutOrStdout().Write(source)
		return "", err
	}
	if f.out != "" {
		path = f.out
	} else if _, err := os.Lstat(path); !errors.Is(err, fs.ErrNotExist) && !bytes.Equal(userfile.Head(path, int64(len(source))+1), source) {
		return "", invalid("%s exists, and differs from the export.", path).WithHint("To replace it, name it with --out.")
	}
	if _, err := userfile.Edit(path, maxTestBytes, func([]byte) ([]byte, error) { return source, nil }); err != nil {
		return "", err
	}
	return filepath.Abs(path)
}

// maxTestBytes bounds a file that --out replaces.
const maxTestBytes = 256 << 20
