package scenario

import (
	"strconv"
	"strings"

	"github.com/tabrein/tabrein/supervisor/internal/report"
)

// jobIndexVariable is where a Kubernetes Indexed Job puts a pod's index, which counts from 0.
const jobIndexVariable = "JOB_COMPLETION_INDEX"

// ParseShard reads I/N or auto/N.
func ParseShard(text string, getenv func(string) string) (*report.Shard, error) {
	first, second, _ := strings.Cut(strings.ToLower(strings.TrimSpace(text)), "/")
	total, err := strconv.Atoi(second)
	if err != nil || total < 1 || total > report.MaxShards {
		return nil, invalid("--shard must be I/N or auto/N, with N from 1 to %d.", report.MaxShards).WithHint("The second of three is 2/3.")
	}
	if first == "auto" {
		index, err := strconv.Atoi(getenv(jobIndexVariable))
		if err != nil || index < 0 || index >= total {
			return nil, invalid("--shard auto/%d needs %s to be from 0 to %d.", total, jobIndexVariable, total-1).
				WithHint("Run it in a Job with completionMode: Indexed and completions: %d, or give I/N.", total)
		}
		return &report.Shard{Index: index + 1, Total: total}, nil
	}
	index, err := strconv.Atoi(first)
	if err != nil || index < 1 || index > total {
		return nil, invalid("--shard must be from 1/%d to %d/%[1]d.", total, total).WithHint("Shards count from 1.")
	}
	return &report.Shard{Index: index, Total: total}, nil
}
