// Command goapi drives a browser through Tabrein's Go API. It serves a sign-in page on loopback, and
// signs in to it under an allowlist, with a password that is in no call and no reply.
//
//	go run ./examples/goapi
package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"log"
	"net/http"
	"net/http/httptest"
	"os"

	"github.com/tabrein/tabrein/supervisor"
	"github.com/tabrein/tabrein/worker"
)

type args = map[string]any

func main() {
	// Each session runs in a confined copy of this program. In any other, Serve returns at once.
	worker.Serve()
	if err := run(context.Background()); err != nil {
		log.Fatal(err)
	}
}

func run(ctx context.Context) error {
	// A real program would find its password in the environment already.
	password := rand.Text()
	if err := os.Setenv("SHOP_PASSWORD", password); err != nil {
		return err
	}
	shop := httptest.NewServer(shopWith(password))
	defer shop.Close()

	s, err := supervisor.New(supervisor.Options{
		AllowedOrigins: []string{shop.URL},
		Credentials:    []string{"password=env:SHOP_PASSWORD@" + shop.URL},
	})
	if err != nil {
		return err
	}
	defer s.Close()

	// Text is what a model would read.
	reply, err := s.Call(ctx, "tab_open", args{"url": shop.URL})
	if err != nil {
		return err
	}
	fmt.Printf("%s\n\n", reply.Text)
	reply, err = s.Call(ctx, "tab_act", args{"actions": []args{
		{"type": "fill", "target": "Password", "credential": "password"},
		{"type": "click", "target": "Sign in", "expect": args{"kind": "text", "contains": "Your orders"}},
	}})
	if err != nil {
		return err
	}
	fmt.Printf("%s\n\n", reply.Text)

	// JSON is for programs.
	if reply, err = s.Call(ctx, "tab_extract", args{"kind": "table"}); err != nil {
		return err
	}
	var table struct{ Rows [][]string }
	if err := json.Unmarshal(reply.JSON, &table); err != nil {
		return err
	}
	fmt.Println("rows:", table.Rows)

	// A failure has a code to branch on.
	_, err = s.Call(ctx, "tab_navigate", args{"action": "goto", "url": "http://elsewhere.localhost"})
	if failure, ok := errors.AsType[*supervisor.Error](err); ok {
		fmt.Println("leaving the allowlist:", failure.Code)
		return nil
	}
	return err
}

// shopWith shows its orders to whoever posts the password, and carelessly repeats it.
func shopWith(password string) http.HandlerFunc {
	return func(w http.ResponseWriter, r *http.Request) {
		if r.PostFormValue("password") != password {
			fmt.Fprint(w, `<!doctype html><title>Shop</title>
				<form method=post><label>Password <input type=password name=password></label> <button>Sign in</button></form>`)
			return
		}
		fmt.Fprintf(w, `<!doctype html><title>Shop</title><h1>Your orders</h1><p>You signed in with %s.</p>
			<table><tr><th>Order<th>State<tr><td>1001<td>shipped<tr><td>1002<td>packed</table>`, password)
	}
}
