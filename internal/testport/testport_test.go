package testport

import (
	"net"
	"strconv"
	"testing"
)

func TestAPortIsGivenOnceAndNeverWhileInUse(t *testing.T) {
	port := Reserve(t)
	if other := Reserve(t); other == port {
		t.Errorf("%s was given twice", port)
	}
	listener, err := net.Listen("tcp", "127.0.0.1:"+port)
	if err != nil {
		t.Fatal(err)
	}
	defer listener.Close()
	if number, _ := strconv.Atoi(port); isFree(number) {
		t.Errorf("%s is free beside its listener", port)
	}
}
