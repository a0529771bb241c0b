package scenario

import (
	"crypto/sha256"
	"encoding/hex"
	"encoding/json"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/report"
)

const (
	// MaxRepeat bounds Options.Repeat.
	MaxRepeat = 10_000
	// maxRuns and maxSuiteBytes bound a suite, with its matrices applied.
	maxRuns       = 50_000
	maxSuiteBytes = 256 << 20
	// maxFileProblems bounds what is said of one file.
	maxFileProblems = 10
)

// Options are the operator's choices for a whole suite.
type Options struct {
	Settings config.Settings
	BaseURL  string
	// ExternalServer starts no scenario's server.
	ExternalServer bool
	Repeat         int    // 0 means 1
	Evidence       string // overrides the scenarios' own, unless empty
	// JudgesSelectors is for a check alone. In a run the browser does that, and may know more CSS.
	JudgesSelectors bool
	// BrowserFlags, unless nil, lays the operator's flags over a browser that a scenario chose.
	BrowserFlags func(*config.Browser)
}

// Suite is a list of valid scenarios.
type Suite struct {
	// Files are the scenarios' paths, and Ignored those of other JSON files in their folders.
	Files, Ignored []string

	options Options
	runs    []run
	bytes   int
}

// run is one playing of a scenario.
type run struct {
	*scenario
	name     string
	position int
}

// Problems is all that is wrong with a suite.
type Problems []*fault.Error

func (p Problems) Error() string {
	lines := make([]string, len(p))
	for i, problem := range p {
		lines[i] = report.OneLine(strings.TrimSpace(problem.Message + " " + problem.Hint))
	}
	return strings.Join(lines, "\n")
}

func (p *Problems) add(errs ...error) {
	for _, err := range errs {
		if err != nil {
			*p = append(*p, fault.AsError(err, fault.InvalidArgument))
		}
	}
}

// Load reads and checks the scenarios in files and folders, and starts nothing. Its error is Problems.
func Load(paths []string, o Options) (*Suite, error) {
	var problems Problems
	if o.BaseURL != "" {
		var err error
		if o.BaseURL, err = baseAddress("--base-url", o.BaseURL); err != nil {
			problems.add(err)
			return nil, problems
		}
	}
	suite := &Suite{options: o}
	taken := map[string]bool{} // by real path; false for what is no scenario
	for _, path := range paths {
		files, inFolder, err := find(path)
		found := err != nil
		problems.add(err)
		for _, file := range files {
			resolved := userfile.NearestRealPath(file)
			if !taken[resolved] {
				taken[resolved] = suite.addFile(file, inFolder, &problems)
			}
			found = found || taken[resolved]
		}
		if !found {
			problems.add(invalid("%s holds no scenario.", path).WithHint(`A scenario is a .json file with "version" and "steps".`))
		}
	}
	if problems.add(suite.duplicates()...); len(problems) > 0 {
		return nil, problems
	}
	return suite, nil
}

// Reads reports whether path is one of the suite's files, which no report may replace.
func (s *Suite) Reads(path string) bool {
	path = userfile.NearestRealPath(path)
	return slices.ContainsFunc(s.Files, func(file string) bool { return userfile.NearestRealPath(file) == path }) ||
		slices.ContainsFunc(s.runs, func(r run) bool {
			for _, c := range r.settings.Grants.Credentials {
				if c.File != "" && userfile.NearestRealPath(c.File) == path {
					return true
				}
			}
			return false
		})
}

// addFile reports whether the file was taken for a scenario, valid or not.
func (s *Suite) addFile(path string, inFolder bool, problems *Problems) bool {
	src, err := readSource(path)
	switch {
	case err != nil:
		problems.add(err)
	case inFolder && !src.meantAsScenario():
		s.Ignored = append(s.Ignored, path)
		return false
	default:
		s.Files = append(s.Files, path)
		errs := s.addSource(src)
		problems.add(errs[:min(len(errs), maxFileProblems)]...)
	}
	return true
}

// addSource stops at the first combination that has problems, since the others would repeat them.
func (s *Suite) addSource(src *source) []error {
	if src.tree == nil {
		return []error{src.fault("", invalid("A scenario must be an object.").
			WithHint(`Write {"version": 1, "url": …, "steps": […]}, one to a file.`))}
	}
	if version, _ := strconv.ParseFloat(fmt.Sprint(src.tree["version"]), 64); version > formatVersion {
		return []error{src.fault("/version", invalid("The scenario has version %v, and this Tabrein reads version %d.", version, formatVersion).
			WithHint("Use a newer Tabrein."))}
	}
	axes, combinations, err := readMatrix(src)
	if err != nil {
		return []error{err}
	}
	repeat := max(s.options.Repeat, 1)
	for n := range combinations {
		chosen := nth(src, axes, n)
		tree, suffix, err := chosen.apply()
		if err != nil {
			return []error{err}
		}
		raw, err := json.Marshal(tree)
		if s.bytes += len(raw); err != nil || s.bytes > maxSuiteBytes || len(s.runs)+repeat > maxRuns {
			tooLarge := fault.Errorf(fault.LimitExceeded, "With this the suite has over %d runs, or over %d MiB.", maxRuns, maxSuiteBytes>>20)
			return []error{src.fault("", tooLarge.WithHint("Run it in parts."))}
		}
		sc, errs := parse(src, raw, suffix, s.options)
		if len(errs) > 0 {
			return errs
		}
		sc.source, sc.baselines = src.File, baselines{src.Path, chosen.variant()}
		for i := range repeat {
			r := run{sc, sc.name, len(s.runs)}
			if repeat > 1 {
				r.name += fmt.Sprintf(" (run %d of %d)", i+1, repeat)
			}
			s.runs = append(s.runs, r)
		}
	}
	return nil
}

// duplicates refuses equal names, which reports and shards could not tell apart.
func (s *Suite) duplicates() (errs []error) {
	first, told := map[string]*scenario{}, map[string]bool{}
	for _, r := range s.runs {
		if other, taken := first[r.name]; !taken {
			first[r.name] = r.scenario
		} else if !told[r.file] {
			told[r.file] = true
			errs = append(errs, invalid("%s:%d: The name %q is taken by a scenario in %s.", r.file, r.nameLine, r.scenario.name, other.file).
				WithHint("Give each its own name."))
		}
	}
	return errs
}

// Len counts the runs of the suite, or of one shard.
func (s *Suite) Len(shard *report.Shard) int { return len(s.pick(shard)) }

func (s *Suite) byName() []run {
	return slices.SortedFunc(slices.Values(s.runs), func(a, b run) int { return strings.Compare(a.name, b.name) })
}

// pick deals the runs out in the order of their names, so that paths and their order do not matter.
func (s *Suite) pick(shard *report.Shard) []run {
	if shard == nil {
		return s.runs
	}
	var picked []run
	for i, r := range s.byName() {
		if i%shard.Total == shard.Index-1 {
			picked = append(picked, r)
		}
	}
	slices.SortFunc(picked, func(a, b run) int { return a.position - b.position })
	return picked
}

// identity depends on what the scenarios say, and not on where they are or how they were saved.
func (s *Suite) identity() report.Suite {
	hash := sha256.New()
	for _, r := range s.byName() {
		fmt.Fprintf(hash, "%q %x\n", r.name, r.sum)
	}
	return report.Suite{ID: hex.EncodeToString(hash.Sum(nil)[:12]), Total: len(s.runs)}
}
