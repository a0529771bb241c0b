package tools

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/internal/protocol"
)

func TestAScriptsNoiseCrowdsOutNoEvent(t *testing.T) {
	var run scriptRun
	lasting := []protocol.Event{{Kind: protocol.EventDownload, DownloadID: "d1", State: "completed"},
		{Kind: protocol.EventNavigation, URL: "/gone", Status: 404}}
	for _, e := range slices.Concat([]protocol.Event{{Kind: protocol.EventDownload, DownloadID: "d1", State: "in_progress"}}, lasting) {
		run.keep(e)
	}
	for i := range 100 {
		run.keep(protocol.Event{Kind: protocol.EventNavigation, URL: fmt.Sprint("/", i)})
		run.keep(protocol.Event{Kind: protocol.EventConsoleError, Text: fmt.Sprint(i)})
	}
	told := run.told()
	if len(told) != 4+maxScriptEvents || !strings.HasPrefix(told[0].Text, "90 earlier") ||
		!slices.Equal(told[1:3], lasting) || told[len(told)-2].URL != "/99" {
		t.Errorf("%+v", told)
	}
}

func TestAScriptsClockStopsWhileAMutationIsApproved(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		refusal := errors.New("no")
		ctx, cancel := withScriptClock(context.WithValue(t.Context(), mutationKey{}, func(context.Context, protocol.Mutation) error {
			time.Sleep(time.Hour)
			return refusal
		}), time.Minute)
		defer cancel()
		began := time.Now()
		for range 2 {
			time.Sleep(time.Second)
			if err := beforeMutation(ctx)(ctx, protocol.Mutation{}); !errors.Is(err, refusal) {
				t.Fatal(err)
			}
		}
		<-ctx.Done()
		if took, late := time.Since(began), beforeMutation(ctx)(ctx, protocol.Mutation{}); took != 2*time.Hour+time.Minute ||
			!fault.HasCode(late, fault.Cancelled) {
			t.Errorf("it ended after %s, and then: %v", took, late)
		}
	})
}
