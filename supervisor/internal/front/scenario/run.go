package scenario

import (
	"cmp"
	"context"
	"fmt"
	"maps"
	"os"
	"path"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/userfile/jsonfile"
	"github.com/tabrein/tabrein/supervisor/internal/catalog"
	"github.com/tabrein/tabrein/supervisor/internal/config"
	"github.com/tabrein/tabrein/supervisor/internal/guard/credential"
	"github.com/tabrein/tabrein/supervisor/internal/playwright"
	"github.com/tabrein/tabrein/supervisor/internal/report"
)

// MaxJobs bounds the scenarios that run at once.
const MaxJobs = 64

// Running says how to run a suite.
type Running struct {
	Jobs  int           // 0 means 1
	Shard *report.Shard // nil for all
	// Pictures, unless nil, receives a screenshot of every step, or with OnlyFailures of those that fail.
	Pictures     *report.Pictures
	OnlyFailures bool
	// Update mends the targets of renamed controls and renews baselines, for the scenarios that then pass.
	Update bool
	// Video records each scenario, and keeps the videos of those that fail.
	Video bool
	// Began and Ended hear of each scenario that starts, one call at a time. Either may be nil.
	Began func(position int, name string)
	Ended func(*report.Scenario)

	// ran, unless nil, hears what each scenario that passes has shown of its steps.
	ran func(position int, steps []playwright.Step)
}

// runner holds what a suite's scenarios share.
type runner struct {
	Running
	catalog *catalog.Catalog
	// secrets knows every scenario's credentials, since a shared server may print any of them.
	secrets *catalog.Catalog
	servers *servers
	telling sync.Mutex
	// files holds, with --update, the runs of each file until its last has ended.
	files map[*jsonfile.File]*fileRuns
}

// fileRuns are those of one file: all in the suite, those due in this shard, and those that have ended.
type fileRuns struct {
	all, due int
	ended    []*player
}

func countRuns(all, picked []run) map[*jsonfile.File]*fileRuns {
	files := map[*jsonfile.File]*fileRuns{}
	for _, r := range all {
		files[r.source] = cmp.Or(files[r.source], &fileRuns{})
		files[r.source].all++
	}
	for _, r := range picked {
		files[r.source].due++
	}
	return files
}

func errInterrupted() *fault.Error {
	return fault.Errorf(fault.Cancelled, "The run was interrupted.").WithHint("Run it again.")
}

// Run runs the suite. Once ctx ends, it starts nothing more but cleanups, and the rest has failed.
func (s *Suite) Run(ctx context.Context, how Running) (*report.Report, error) {
	began, runs := time.Now(), s.pick(how.Shard)
	cat, err := catalog.New(s.options.Settings, "", nil)
	if err != nil {
		return nil, err
	}
	defer cat.Close()
	cat.SetVia("test")
	everything := s.withAllCredentials()
	secrets, err := cat.Fork(everything)
	if err != nil {
		return nil, err
	}
	defer secrets.Close()
	if err := secrets.HideCredentials(); err != nil {
		return nil, err
	}
	r := &runner{Running: how, catalog: cat, secrets: secrets, servers: newServers(runs, withoutSecrets(os.Environ(), everything))}
	defer r.servers.close()
	r.files = countRuns(s.runs, runs)

	result := &report.Report{
		Version: report.Version, StartedAt: began.UTC().Format(time.RFC3339), Suite: s.identity(), Shard: how.Shard,
		Scenarios: make([]report.Scenario, len(runs)),
	}
	next := make(chan int)
	var jobs sync.WaitGroup
	for range max(how.Jobs, 1) {
		jobs.Go(func() {
			for i := range next {
				r.runOne(ctx, runs[i], &result.Scenarios[i])
			}
		})
	}
	for i := range runs {
		next <- i
	}
	close(next)
	jobs.Wait()
	result.Interrupted, result.DurationMS = ctx.Err() != nil, time.Since(began).Milliseconds()
	result.Count()
	return result, nil
}

func (r *runner) runOne(ctx context.Context, one run, outcome *report.Scenario) {
	p := newPlayer(r, one, outcome)
	if ctx.Err() != nil {
		outcome.Status, outcome.Error = report.Failed, fault.Errorf(fault.Cancelled, "The run was interrupted before this scenario began.").
			WithHint("Run it again.")
	} else {
		if r.Began != nil {
			r.tell(func() { r.Began(one.position, r.secrets.Filter().Sentence(one.name)) })
		}
		p.play(ctx)
		p.hasBegun, p.unhidden = true, r.secrets.HideCredentials()
	}
	for _, p := range r.settle(p) {
		if r.redact(p.outcome, p.unhidden); r.Ended != nil && p.hasBegun {
			r.tell(func() { r.Ended(p.outcome) })
		}
	}
}

// settle returns the runs whose outcomes are final now that p has ended.
func (r *runner) settle(p *player) []*player {
	if !r.Update {
		return []*player{p}
	}
	r.telling.Lock()
	defer r.telling.Unlock()
	file := r.files[p.source]
	if file.ended = append(file.ended, p); len(file.ended) < file.due {
		return nil
	}
	delete(r.files, p.source)
	keepMends(file.ended, file.all)
	return file.ended
}

func (r *runner) tell(call func()) {
	r.telling.Lock()
	defer r.telling.Unlock()
	call()
}

// withAllCredentials returns settings with each source that any scenario has, and the operator's own
// keys, named or not. A name that stands for several gets a number.
func (s *Suite) withAllCredentials() config.Settings {
	settings := s.options.Settings
	all, seen := map[string]credential.Credential{}, map[credential.Credential]bool{}
	add := func(name string, c *credential.Credential) {
		// What a command prints is hidden from when it has run.
		if c == nil || c.Command != nil {
			return
		}
		source := *c
		source.Origins, source.AnyField = nil, false
		if seen[source] {
			return
		}
		for stem, n := name, len(all)+1; all[name] != (credential.Credential{}); n++ {
			name = fmt.Sprintf("%s-%d", stem, n)
		}
		all[name], seen[source] = source, true
	}
	addAll := func(credentials map[string]credential.Credential) {
		for _, name := range slices.Sorted(maps.Keys(credentials)) {
			add(name, new(credentials[name]))
		}
	}
	for _, r := range s.runs {
		addAll(r.settings.Grants.Credentials)
	}
	addAll(settings.Grants.Credentials)
	for _, key := range settings.Keys() {
		add(key.Name, &credential.Credential{Env: key.Source.Env, File: key.Source.File, Key: key.Source.Key, Secret: true})
	}
	settings.Grants.Credentials = all
	return settings
}

func withoutSecrets(env []string, settings config.Settings) []string {
	patterns := slices.Clone(settings.Grants.Env)
	for _, c := range settings.Grants.Credentials {
		if c.Env != "" && (c.Secret || c.TOTP) {
			patterns = append(patterns, c.Env)
		}
	}
	return slices.DeleteFunc(env, func(entry string) bool {
		name, _, _ := strings.Cut(entry, "=")
		return slices.ContainsFunc(patterns, func(pattern string) bool {
			matched, err := path.Match(pattern, name)
			return matched || err != nil
		})
	})
}
