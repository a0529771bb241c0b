package journal

import "time"

// Reading a body of 100 KiB slows the action that fetched it by a tenth, and one of a few KiB by nothing that can be
// measured. So all but small ones wait for a pause between calls.

const (
	// smallBody is the most, as transferred, that is read at once.
	smallBody = 4 << 10
	// idleAfter is how long after a call the pause begins.
	idleAfter = 300 * time.Millisecond
	// maxPostponed bounds the bodies that wait. Older ones are read if they are asked for, and the browser still has them.
	maxPostponed = 32
)

// Busy tells the journal that a call is running, until the returned function is called.
func (j *Journal) Busy() (done func()) {
	var call int
	j.update(func() {
		j.calls++
		j.isBusy, call = true, j.calls
	})
	return func() {
		time.AfterFunc(idleAfter, func() {
			j.update(func() {
				if j.calls == call {
					j.becomeIdle()
				}
			})
		})
	}
}

func (j *Journal) becomeIdle() {
	for _, r := range j.postponed {
		if r.bodyRead == nil {
			j.fetchBody(r)
		}
	}
	j.isBusy, j.postponed = false, nil
}

// fetchBodyInTime is fetchBody for a request that nothing waits for.
func (j *Journal) fetchBodyInTime(r *request) {
	switch {
	case r.Bytes > maxBody:
	case r.Bytes <= smallBody || !j.isBusy:
		j.fetchBody(r)
	default:
		j.postponed = append(j.postponed[max(0, len(j.postponed)+1-maxPostponed):], r)
	}
}
