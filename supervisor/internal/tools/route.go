package tools

import (
	"cmp"
	"context"
	"encoding/json"
	"fmt"
	"maps"
	"slices"
	"time"

	"github.com/tabrein/tabrein/internal/fault"
	"github.com/tabrein/tabrein/supervisor/internal/session"
	"github.com/tabrein/tabrein/supervisor/internal/session/mock"
)

// maxRouteListBytes is shared by the addresses in a list of routes.
const maxRouteListBytes = 3000

type routeArgs struct {
	inSession
	Action  string            `json:"action,omitempty" enum:"add,list,remove"`
	URL     string            `json:"url,omitempty" max:"2000" doc:"glob: /api/**"`
	Method  string            `json:"method,omitempty" max:"20"`
	Status  *int              `json:"status,omitempty" min:"200" max:"599"`
	Body    *responseBody     `json:"body,omitempty" max:"1000000"`
	Headers map[string]string `json:"headers,omitempty" max:"50"`
	DelayMS int               `json:"delay_ms,omitempty" min:"0" max:"600000"`
	Abort   bool              `json:"abort,omitempty"`
	Times   *int              `json:"times,omitempty" min:"1"`
}

// responseBody is a text, or any other JSON value as it was written.
type responseBody string

func (*responseBody) SchemaType() string { return "string" }

func (b *responseBody) UnmarshalJSON(raw []byte) error {
	if json.Unmarshal(raw, (*string)(b)) != nil {
		*b = responseBody(raw)
	}
	return nil
}

// Validate settles the default action and refuses fields that do not go with it.
func (a *routeArgs) Validate() error {
	describes := a.Status != nil || a.Body != nil || a.Headers != nil || a.DelayMS != 0 || a.Abort || a.Times != nil
	if a.Action == "" && (describes || a.URL != "") {
		a.Action = "add"
	}
	switch a.Action = cmp.Or(a.Action, "list"); {
	case a.Action != "add" && describes:
		return fault.Errorf(fault.InvalidArgument, "%s takes no response, delay or count.", a.Action).WithHint("Use the action add.")
	case a.Action != "add":
		return nil
	case a.URL == "":
		return fault.Errorf(fault.InvalidArgument, "add needs url.").WithHint("Give a glob, such as /api/orders/*.")
	}
	_, err := a.route()
	return err
}

func (a *routeArgs) route() (*mock.Route, error) {
	return mock.NewRoute(mock.Rule{
		URL: a.URL, Method: a.Method, Status: *cmp.Or(a.Status, new(0)), Body: (*string)(a.Body), Headers: a.Headers,
		Delay: time.Duration(a.DelayMS) * time.Millisecond, Abort: a.Abort, Times: *cmp.Or(a.Times, new(0)),
	})
}

const routeName = "tab_route"

// Route is tab_route.
var Route = Define(Spec{
	Name: routeName, Effect: Mutates, Announces: true, Step: true,
	Summary:    "Answer, delay or fail matching requests. The newest route wins.",
	See:        []string{"emulation.md#make-a-request-fail-wait-or-answer"},
	Positional: []string{"action", "url"},
	Shell: Help{Usage: "[add GLOB|list|remove [GLOB]]", Examples: []string{
		"route add /api/orders --status 500 --times 1", "route add '/api/**' --delay-ms 3000",
		`route add /api/me --body '{"name":"Ada"}'`, "route list", "route remove",
	}},
}, func(ctx context.Context, s *session.Session, in routeArgs) (routeResult, error) {
	switch in.Action {
	case "add":
		if err := addRoute(ctx, s, in); err != nil {
			return routeResult{}, err
		}
	case "remove":
		if s.Mocks().Remove(ctx, in.URL, in.Method) == 0 && in.URL+in.Method != "" {
			return routeResult{}, fault.Errorf(fault.NotFound, "No route was added with that url and method.").
				WithHint("The action list shows them. Without url, remove takes all.")
		}
	}
	if in.Action != "list" {
		companionOf(s).Tool("route", in)
	}
	var result routeResult
	for _, r := range s.Mocks().Routes() {
		result.Routes = append(result.Routes, routeRow{URL: r.URL, Method: r.Method, Does: r.Does(), Times: r.Times, Hits: r.Hits})
	}
	return result, nil
})

func addRoute(ctx context.Context, s *session.Session, in routeArgs) error {
	texts := append(slices.Collect(maps.Values(in.Headers)), in.URL, string(*cmp.Or(in.Body, new(responseBody))))
	route, err := in.route()
	if err = cmp.Or(err, s.Vault().RefuseMarkers(texts...)); err != nil {
		return err
	}
	if route.IsScript && beforeMutation(ctx) != nil {
		if err := s.Mocks().MayAdd(ctx, route); err != nil {
			return err
		}
		if err := announce(ctx, s, routeName); err != nil {
			return err
		}
	}
	return s.Mocks().Add(ctx, route)
}

type routeRow struct {
	URL    string `json:"url"`
	Method string `json:"method"` // "" for all
	Does   string `json:"does"`
	Times  int    `json:"times,omitempty"`
	Hits   int    `json:"hits"`
}

type routeResult struct {
	Routes []routeRow `json:"routes"`
}

func (r routeResult) Render(w *Writer) {
	if len(r.Routes) == 0 {
		w.Line("no routes")
	}
	for _, row := range r.Routes {
		hits := fmt.Sprint(row.Hits)
		if row.Times > 0 {
			hits += fmt.Sprint(" of ", row.Times)
		}
		address := w.clip(row.URL, min(maxURLBytes, maxRouteListBytes/len(r.Routes)))
		w.Line("route %s %s: %s, hits %s", cmp.Or(w.word(row.Method), "any"), address, row.Does, hits)
	}
}
