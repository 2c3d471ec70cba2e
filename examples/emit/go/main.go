// Emits one event, and prints its id once Kafka has it.
//
//	go run . BROKERS TOPIC ACCOUNT
package main

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"fmt"
	"log"
	"os"
	"strings"
	"time"

	"github.com/twmb/franz-go/pkg/kgo"
)

type event struct {
	ID        string `json:"id"`
	Type      string `json:"type"`
	AccountID string `json:"accountId"`
	Data      any    `json:"data"`
}

// emit fails unless Kafka has acknowledged the event. Then emit it again, under the same id.
func emit(client *kgo.Client, topic string, e event) error {
	body, err := json.Marshal(e)
	if err != nil {
		return err
	}
	ctx, cancel := context.WithTimeout(context.Background(), 30*time.Second)
	defer cancel()
	return client.ProduceSync(ctx, &kgo.Record{Topic: topic, Value: body}).FirstErr()
}

func run(brokers, topic, account string) error {
	// This client is idempotent unless told otherwise.
	client, err := kgo.NewClient(
		kgo.SeedBrokers(strings.Split(brokers, ",")...),
		kgo.RequiredAcks(kgo.AllISRAcks()),
	)
	if err != nil {
		return err
	}
	defer client.Close()

	random := make([]byte, 16)
	if _, err := rand.Read(random); err != nil {
		return err
	}
	id := fmt.Sprintf("evt_%x", random)
	paid := event{id, "invoice.paid", account, map[string]string{"from": "Go"}}
	if err := emit(client, topic, paid); err != nil {
		return err
	}
	fmt.Println(id)
	return nil
}

func main() {
	if len(os.Args) != 4 {
		log.Fatal("usage: go run . BROKERS TOPIC ACCOUNT")
	}
	if err := run(os.Args[1], os.Args[2], os.Args[3]); err != nil {
		log.Fatal(err)
	}
}
