package runs_test

import (
	"encoding/json"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"sync/atomic"
	"testing"

	. "github.com/tabrein/tabrein/e2e/internal/harness"
	"github.com/tabrein/tabrein/internal/standin"
)

// The events of an order, as the shop and the model see them when all is approved.
const (
	atCart = iota + 1
	atFirstTurn
	atCartPosted
	atCheckout
	atOrderTurn
	atOrderReceived // and lost
	atOrderPlaced   // with its response still to come
	atReceipt
	atCheckTurn
	atFinishTurn
)

// orderFlow is a shop, and a model that goes by the page alone: shown the checkout, it orders.
type orderFlow struct {
	*errand
	url, checkpoint string
	killAt          int64
	events, orders  atomic.Int64
}

func newOrderFlow(t *testing.T, killAt int) *orderFlow {
	f := &orderFlow{killAt: int64(killAt)}
	page := func(html string) http.HandlerFunc {
		return func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, Prelude+html) }
	}
	mux := http.NewServeMux()
	mux.Handle("GET /cart", page(`<form method=post><label>Quantity <input name=n></label><button>Add to cart</button></form>`))
	mux.HandleFunc("POST /cart", func(w http.ResponseWriter, r *http.Request) {
		http.SetCookie(w, &http.Cookie{Name: "cart", Value: r.PostFormValue("n"), HttpOnly: true})
		http.Redirect(w, r, "/checkout", http.StatusSeeOther)
	})
	mux.Handle("GET /checkout", page(`<form method=post action=/orders><button>Place order</button></form>`))
	mux.HandleFunc("POST /orders", func(w http.ResponseWriter, r *http.Request) {
		if cart, err := r.Cookie("cart"); err != nil || cart.Value != "2" {
			t.Errorf("the order has the cart %v", cart)
		}
		if f.orders.Add(1); f.survives() {
			http.Redirect(w, r, "/receipt", http.StatusSeeOther)
		}
	})
	mux.Handle("GET /receipt", page(`Thank you`))
	shop := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if f.survives() {
			mux.ServeHTTP(w, r)
		}
	}))
	t.Cleanup(shop.Close)
	f.url = shop.URL
	f.errand = newErrand(t, "openai-compatible", f.think)
	f.checkpoint = filepath.Join(f.dir, "run.json")
	return f
}

// survives counts an event, and kills the run at the chosen one.
func (f *orderFlow) survives() bool {
	if f.events.Add(1) != f.killAt {
		return true
	}
	f.kill()
	return false
}

func (f *orderFlow) think(r standin.Request) standin.Reply {
	switch told := toldSince(r); {
	case !f.survives():
		return standin.Reply{Hang: true}
	case strings.Contains(told, "leave it"):
		return standin.Use("tab_navigate", Obj{"url": f.url + "/receipt"})
	case strings.Contains(told, "1 of 1 passed"):
		return modelFinishes("ordered")
	case strings.Contains(told, "Thank you"):
		return modelChecks("Thank you")
	case strings.Contains(told, "Place order"):
		return modelActs(Click("Place order"))
	}
	return modelActs(Fill("Quantity", "2"), Click("Add to cart"))
}

// attend plays a person who looks at the shop's orders, until the run ends or is killed.
func (f *orderFlow) attend(end errandEnd) errandEnd {
	for asked := 0; ; asked++ {
		if end.Lacks("older than its last step"); end.code != 3 || asked == 5 {
			return end
		}
		switch {
		case end.Data["reconcile"] == true:
			end = f.resume(f.checkpoint, "--reconciled", fmt.Sprintf("The shop lists %d orders.", f.orders.Load()))
		case f.orders.Load() == 0:
			end = f.resume(f.checkpoint, "--answer", "yes")
		default:
			end = f.resume(f.checkpoint, "--answer", "No, leave it.")
		}
	}
}

func (f *orderFlow) runUntilKilled(approve string) {
	f.t.Helper()
	f.attend(f.begin("--start-url", f.url+"/cart", "--allow-origin", f.url, "--checkpoint", f.checkpoint, "--approve", approve)).exits(-1)
}

func orderSurvivesKill(t *testing.T, approve string, killAt int) {
	t.Run(fmt.Sprint(approve, " ", killAt), func(t *testing.T) {
		t.Parallel()
		f := newOrderFlow(t, killAt)
		f.runUntilKilled(approve)
		end := f.resume(f.checkpoint)
		if approve == "all" && killAt >= atOrderReceived && killAt <= atReceipt {
			end.exits(3).Has(`"needs_input"`, `"reconcile":true`, `Place order`)
			f.resume(f.checkpoint, "--answer", "yes").exits(3).Has(`"reconcile":true`)
			f.begin("--checkpoint", f.checkpoint).exits(2).Has("has not finished")
		}
		if f.attend(end).exits(0); f.orders.Load() != 1 {
			t.Errorf("%d orders", f.orders.Load())
		}
	})
}

func TestKilledRunNeverOrdersTwice(t *testing.T) {
	t.Parallel()
	orderSurvivesKill(t, "all", atOrderPlaced)
	orderSurvivesKill(t, "all", atCheckTurn)

	t.Run("control: without its marks it does", func(t *testing.T) {
		t.Parallel()
		f := newOrderFlow(t, atOrderPlaced)
		f.runUntilKilled("all")
		var file Obj
		data, _ := os.ReadFile(f.checkpoint)
		if err := json.Unmarshal(data, &file); err != nil {
			t.Fatal(err)
		}
		delete(file["run"].(Obj), "pending")
		delete(file["run"].(Obj), "consent")
		data, _ = json.Marshal(file)
		if err := os.WriteFile(f.checkpoint, data, 0o600); err != nil {
			t.Fatal(err)
		}
		if f.resume(f.checkpoint).exits(0); f.orders.Load() != 2 {
			t.Errorf("%d orders", f.orders.Load())
		}
	})
}
