openapi: 3.1.0
info:
  title: hookfleet
  version: "1"
  description: |
    Manage webhooks, send events, and read and resend deliveries.

    An account's key, or a console link, sees only its own account; anything else is 404. The admin
    token acts for an account by naming it in `Hookfleet-Account`. Errors are RFC 9457 problems.
    Lists run newest first: follow `nextCursor` until it is null, even after a short page.
    A request's JSON is 64 KiB and 32
    levels deep at most, and an event 1 MiB. A member or query parameter that a route does not know
    is refused, and null stands for the default. Answers may gain members.

    An operation's `x-scope` is what one of the operator's tokens needs for it: `any` is every
    token, and `admin` is the admin token alone. The public listener serves nothing that is tagged
    `operator`, and takes no operator's token.
servers:
  - url: /
security:
  - bearer: []
tags:
  - { name: operator, description: For the operator's tokens only. }
  - { name: webhooks, description: An account's endpoints. }
  - { name: deliveries, description: "History, and sending again." }
  - { name: events, description: The event log. }
  - { name: meta, description: The caller and this document. }

paths:
  /openapi.yaml:
    get:
      operationId: readSpec
      tags: [meta]
      summary: This document
      security: []
      responses:
        "200":
          description: The document, as `application/yaml`.
  /v1/session:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
    get:
      operationId: readSession
      tags: [meta]
      x-scope: any
      summary: Who this token is
      responses:
        "200":
          description: The caller.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Session" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/events:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
    post:
      operationId: createEvent
      tags: [operator]
      x-scope: events:write
      summary: Send an event
      description: >-
        The body is a JSON event, a structured CloudEvent or, with `ce-` headers, any bytes. It is
        delivered as it is, except that a JSON event with no id gains one. Further `ce-` headers, such
        as `ce-source`, are passed on: 64 at most, and 16 KiB in all. The same `Idempotency-Key` makes
        the same id for the same event, but the event is sent each time. An event for an unknown
        account is accepted, and goes to the dead topic. After a 503 the event may still arrive.
      parameters:
        - name: Hookfleet-Key
          in: header
          description: The event's Kafka key, of up to 1,024 bytes, by which webhooks can order it.
          schema: { type: string, minLength: 1, maxLength: 1024 }
        - name: ce-id
          in: header
          description: The id, percent-encoded. Made here if absent.
          schema: { type: string, minLength: 1 }
        - name: ce-type
          in: header
          description: The type, percent-encoded. Required with any other `ce-` header.
          schema: { type: string, minLength: 1 }
        - name: ce-accountid
          in: header
          description: The account, percent-encoded.
          schema: { type: string, minLength: 1 }
        - { $ref: "#/components/parameters/IdempotencyKey" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/Event" }
          application/cloudevents+json:
            schema: { $ref: "#/components/schemas/Event" }
          application/octet-stream:
            schema: { type: string, format: binary, description: "With `ce-` headers, any media type." }
      responses:
        "202":
          description: Kafka has acknowledged the event.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/EventAccepted" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
    get:
      operationId: listEvents
      tags: [events]
      x-scope: accounts:read
      summary: List the account's events, newest first
      description: >-
        Whether or not a webhook took them. With `event`, `unmatched` or `include`, a page that is
        not the last may be short, or empty.
      parameters:
        - { $ref: "#/components/parameters/Limit" }
        - { $ref: "#/components/parameters/Cursor" }
        - name: event
          in: query
          description: A type, or a glob.
          schema: { $ref: "#/components/schemas/Name" }
        - name: eventId
          in: query
          schema: { $ref: "#/components/schemas/EventIdQuery" }
        - name: since
          in: query
          description: The earliest `createdAt`.
          schema: { $ref: "#/components/schemas/Time" }
        - name: until
          in: query
          description: Only events created before this.
          schema: { $ref: "#/components/schemas/Time" }
        - name: unmatched
          in: query
          description: Only those that matched no webhook.
          schema: { type: boolean, default: false }
        - name: include
          in: query
          description: Adds the payloads, up to 8 MiB a page.
          schema: { type: string, enum: [payload] }
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/EventList" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      operationId: eraseEvents
      tags: [events]
      x-scope: accounts:write
      summary: Erase the bodies of the events with an id, and the answers to them
      description: Their deliveries that wait in the backlog are skipped.
      parameters:
        - name: eventId
          in: query
          required: true
          schema: { $ref: "#/components/schemas/Name" }
      responses:
        "202":
          description: They are gone, or will be in seconds.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ErasedEvents" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/feed:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
    get:
      operationId: readFeed
      tags: [events]
      x-scope: accounts:read
      summary: Pull the account's events, oldest first
      description: >-
        A reader that keeps its cursor gets each event once, however late it was recorded. 410 if
        events after the cursor may have been dropped.
      parameters:
        - { $ref: "#/components/parameters/Limit" }
        - { $ref: "#/components/parameters/Cursor" }
        - name: events
          in: query
          description: A comma list of types or globs. The parameter may be repeated.
          explode: false
          schema: { type: array, minItems: 1, items: { type: string } }
        - name: since
          in: query
          description: The earliest `createdAt`. A cursor remembers it.
          schema: { $ref: "#/components/schemas/Time" }
      responses:
        "200":
          description: A page, with payloads.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/FeedPage" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "410": { $ref: "#/components/responses/Gone" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/deliveries:
    get:
      operationId: traceEvent
      tags: [operator]
      x-scope: accounts:read
      summary: Where an event went, across accounts
      description: Takes `eventId`, `deliveryId` or both, and gives the deliveries that have either.
      parameters:
        - { $ref: "#/components/parameters/EventId" }
        - { $ref: "#/components/parameters/SoughtDeliveryId" }
        - { $ref: "#/components/parameters/IncludeResolution" }
        - { $ref: "#/components/parameters/Limit" }
        - { $ref: "#/components/parameters/Cursor" }
      responses:
        "200":
          description: Its deliveries, each with `accountId`.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/DeliveryList" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/import:
    post:
      operationId: importBatch
      tags: [operator]
      x-scope: accounts:write
      summary: Create or update up to 100 accounts and webhooks
      description: >-
        What `hookfleet import` sends. Either every item is applied or none is. An account must
        exist, or come earlier in the batch, before a webhook of its own is applied.
      parameters:
        - { $ref: "#/components/parameters/IdempotencyKey" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/ImportBatch" }
      responses:
        "200":
          description: What became of each item, or would.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ImportOutcome" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/KeyReused" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/accounts:
    post:
      operationId: createAccount
      tags: [operator]
      x-scope: accounts:write
      summary: Create an account
      parameters:
        - { $ref: "#/components/parameters/IdempotencyKey" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewAccount" }
      responses:
        "201":
          description: The account and its first key, which is shown only here.
          headers: { ETag: { $ref: "#/components/headers/ETag" } }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/CreatedAccount" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/KeyReused" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
    get:
      operationId: listAccounts
      tags: [operator]
      x-scope: accounts:read
      summary: List accounts
      parameters:
        - name: search
          in: query
          description: Text that the id or the name holds, in any case.
          schema: { $ref: "#/components/schemas/Name" }
        - { $ref: "#/components/parameters/Limit" }
        - { $ref: "#/components/parameters/Cursor" }
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/AccountList" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/accounts/{accountId}:
    parameters:
      - { $ref: "#/components/parameters/AccountId" }
    get:
      operationId: readAccount
      tags: [operator]
      x-scope: accounts:read
      summary: Read an account
      responses:
        "200":
          description: The account.
          headers: { ETag: { $ref: "#/components/headers/ETag" } }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Account" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
    put:
      operationId: putAccount
      tags: [operator]
      x-scope: accounts:write
      summary: Create an account, or update it
      description: A member that is not given keeps its value.
      parameters:
        - { $ref: "#/components/parameters/IfMatch" }
        - { $ref: "#/components/parameters/IfNoneMatch" }
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/AccountPut" }
      responses:
        "200":
          description: The account, which existed.
          headers: { ETag: { $ref: "#/components/headers/ETag" } }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Account" }
        "201":
          description: The new account and its first key, which is shown only here.
          headers: { ETag: { $ref: "#/components/headers/ETag" } }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/CreatedAccount" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "412": { $ref: "#/components/responses/Stale" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
    patch:
      operationId: changeAccount
      tags: [operator]
      x-scope: accounts:write
      summary: Change an account
      parameters:
        - { $ref: "#/components/parameters/IfMatch" }
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/AccountChanges" }
      responses:
        "200":
          description: The account.
          headers: { ETag: { $ref: "#/components/headers/ETag" } }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Account" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "412": { $ref: "#/components/responses/Stale" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      operationId: eraseAccount
      tags: [operator]
      x-scope: accounts:write
      summary: Erase an account, with all that it holds
      description: Its deliveries and keys stop at once. `GET` shows `erasing`, and is 404 once it is done.
      parameters:
        - { $ref: "#/components/parameters/IfMatch" }
      responses:
        "202":
          description: The account, which is being erased.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Account" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "412": { $ref: "#/components/responses/Stale" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/accounts/{accountId}/keys:
    parameters:
      - { $ref: "#/components/parameters/AccountId" }
    post:
      operationId: createKey
      tags: [operator]
      x-scope: accounts:write
      summary: Add a key
      parameters:
        - { $ref: "#/components/parameters/IdempotencyKey" }
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewKey" }
      responses:
        "201":
          description: The key, which is shown only here.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/CreatedKey" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/KeyReused" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
    get:
      operationId: listKeys
      tags: [operator]
      x-scope: accounts:read
      summary: List keys, revoked ones too
      parameters:
        - { $ref: "#/components/parameters/Limit" }
        - { $ref: "#/components/parameters/Cursor" }
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/KeyList" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/accounts/{accountId}/keys/{keyId}:
    parameters:
      - { $ref: "#/components/parameters/AccountId" }
      - { $ref: "#/components/parameters/KeyId" }
    delete:
      operationId: revokeKey
      tags: [operator]
      x-scope: accounts:write
      summary: Revoke a key
      responses:
        "204":
          description: The key no longer works, on any replica.
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/accounts/{accountId}/console-links:
    parameters:
      - { $ref: "#/components/parameters/AccountId" }
    post:
      operationId: createConsoleLink
      tags: [operator]
      x-scope: links:write
      summary: Make a short-lived link to the console
      description: >-
        Until it expires, the link's token works as a key of the account.
      parameters:
        - { $ref: "#/components/parameters/IdempotencyKey" }
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewConsoleLink" }
      responses:
        "201":
          description: The link.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/ConsoleLink" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/KeyReused" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      operationId: revokeConsoleLinks
      tags: [operator]
      x-scope: links:write
      summary: Revoke all the account's links
      responses:
        "204":
          description: They no longer work, on any replica.
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/tokens:
    post:
      operationId: createToken
      tags: [operator]
      x-scope: admin
      summary: Make a token with some of the admin's rights
      parameters:
        - { $ref: "#/components/parameters/IdempotencyKey" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewToken" }
      responses:
        "201":
          description: The token, which is shown only here.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/CreatedToken" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/KeyReused" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
    get:
      operationId: listTokens
      tags: [operator]
      x-scope: admin
      summary: List tokens, revoked ones too
      parameters:
        - { $ref: "#/components/parameters/Limit" }
        - { $ref: "#/components/parameters/Cursor" }
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/TokenList" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/tokens/{tokenId}:
    parameters:
      - { $ref: "#/components/parameters/TokenId" }
    delete:
      operationId: revokeToken
      tags: [operator]
      x-scope: admin
      summary: Revoke a token
      responses:
        "204":
          description: Within 5 s it works on no replica.
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/audit:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
    get:
      operationId: listAudit
      tags: [meta]
      x-scope: accounts:read
      summary: List who changed what
      description: An account's own entries or, for the operator acting for nobody, all.
      parameters:
        - { $ref: "#/components/parameters/Limit" }
        - { $ref: "#/components/parameters/Cursor" }
        - name: webhookId
          in: query
          schema: { $ref: "#/components/schemas/Id" }
        - name: action
          in: query
          schema: { $ref: "#/components/schemas/Name" }
        - name: since
          in: query
          schema: { $ref: "#/components/schemas/Time" }
        - name: until
          in: query
          schema: { $ref: "#/components/schemas/Time" }
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/AuditList" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/webhooks:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
    post:
      operationId: createWebhook
      tags: [webhooks]
      x-scope: accounts:write
      summary: Create a webhook
      parameters:
        - { $ref: "#/components/parameters/IdempotencyKey" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewWebhook" }
      responses:
        "201":
          description: The webhook, with its `secret`.
          headers: { ETag: { $ref: "#/components/headers/ETag" } }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Webhook" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/KeyReused" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
    get:
      operationId: listWebhooks
      tags: [webhooks]
      x-scope: accounts:read
      summary: List webhooks
      description: For the admin who names no account, those of every account.
      parameters:
        - { $ref: "#/components/parameters/Limit" }
        - { $ref: "#/components/parameters/Cursor" }
        - name: include
          in: query
          description: Adds `health` to each.
          schema: { type: string, enum: [health] }
        - name: health
          in: query
          description: >-
            Only those in one of these states, with their `health`. A page that is not the last may
            be short, or empty.
          explode: false
          schema:
            type: array
            minItems: 1
            items: { $ref: "#/components/schemas/HealthState" }
        - name: trouble
          in: query
          description: >-
            Only those that need attention, with their `health`: the fleet has disabled them, or they
            are neither disabled nor paused, are `failing` or `degraded`, and have a delivery that is
            pending or has failed in the last day. Pages may be short, as with `health`.
          schema: { type: boolean, default: false }
        - name: search
          in: query
          description: Text that the id, the uid, the description or the URL holds, in any case.
          schema: { $ref: "#/components/schemas/Name" }
        - name: deleted
          in: query
          description: The deleted ones, in place of the others.
          schema: { type: boolean, default: false }
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/WebhookList" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/backlogs:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
    get:
      operationId: listBacklogs
      tags: [webhooks]
      x-scope: accounts:read
      summary: The webhooks with the largest backlogs
      description: For the admin who names no account, those of every account.
      parameters:
        - { $ref: "#/components/parameters/Limit" }
      responses:
        "200":
          description: One page, largest first, with `health` and `backlog`.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/BacklogList" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/webhooks/{webhookId}:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
      - { $ref: "#/components/parameters/WebhookId" }
    get:
      operationId: readWebhook
      tags: [webhooks]
      x-scope: accounts:read
      summary: Read a webhook
      parameters:
        - name: include
          in: query
          description: Adds `health` and `retries`.
          schema: { type: string, enum: [health] }
      responses:
        "200":
          description: The webhook.
          headers: { ETag: { $ref: "#/components/headers/ETag" } }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Webhook" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
    put:
      operationId: putWebhook
      tags: [webhooks]
      x-scope: accounts:write
      summary: Create a webhook under your own id, or replace it
      description: >-
        The path gives its `uid`. A setting that is not given goes back to its default, but the
        secret is kept. Members that only an answer has are ignored.
      parameters:
        - { $ref: "#/components/parameters/IfMatch" }
        - { $ref: "#/components/parameters/IfNoneMatch" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/WebhookPut" }
      responses:
        "200":
          description: The webhook, which existed.
          headers: { ETag: { $ref: "#/components/headers/ETag" } }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Webhook" }
        "201":
          description: The new webhook, with its `secret`.
          headers: { ETag: { $ref: "#/components/headers/ETag" } }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Webhook" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "412": { $ref: "#/components/responses/Stale" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
    patch:
      operationId: changeWebhook
      tags: [webhooks]
      x-scope: accounts:write
      summary: Change a webhook
      description: >-
        Each member given replaces the old value whole. A new `secret` takes over at once. If a new
        `signature` cannot use the old secret, one is made. In both cases the answer has `secret`.
        A `url` with another scheme, host or port needs the values of `headers` again.
      parameters:
        - { $ref: "#/components/parameters/IfMatch" }
        - { $ref: "#/components/parameters/IdempotencyKey" }
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/WebhookChanges" }
      responses:
        "200":
          description: The webhook.
          headers: { ETag: { $ref: "#/components/headers/ETag" } }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Webhook" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "412": { $ref: "#/components/responses/Stale" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/KeyReused" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      operationId: deleteWebhook
      tags: [webhooks]
      x-scope: accounts:write
      summary: Delete a webhook
      description: >-
        Its pending deliveries become `SKIPPED`. Its deliveries and stats stay readable.
      parameters:
        - { $ref: "#/components/parameters/IfMatch" }
        - { $ref: "#/components/parameters/IdempotencyKey" }
      responses:
        "204":
          description: Deleted.
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "412": { $ref: "#/components/responses/Stale" }
        "422": { $ref: "#/components/responses/KeyReused" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/webhooks/{webhookId}/rotate-secret:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
      - { $ref: "#/components/parameters/WebhookId" }
    post:
      operationId: rotateSecret
      tags: [webhooks]
      x-scope: accounts:write
      summary: Rotate the secret
      description: >-
        During the overlap `standard` and `ed25519` sign with both secrets, and `hmac` with the old
        one alone.
      parameters:
        - { $ref: "#/components/parameters/IfMatch" }
        - { $ref: "#/components/parameters/IdempotencyKey" }
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewRotation" }
      responses:
        "200":
          description: The new secret.
          headers: { ETag: { $ref: "#/components/headers/ETag" } }
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Rotation" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "412": { $ref: "#/components/responses/Stale" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/KeyReused" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/webhooks/{webhookId}/preview:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
      - { $ref: "#/components/parameters/WebhookId" }
    post:
      operationId: previewEvent
      tags: [webhooks]
      x-scope: accounts:write
      summary: See what an event would become
      description: Nothing is sent or stored. The webhook's `enabled` and `activeFrom` play no part.
      parameters:
        - { $ref: "#/components/parameters/IdempotencyKey" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewPreview" }
      responses:
        "200":
          description: Whether it matches, and what would be sent.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Preview" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/KeyReused" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/preview:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
    post:
      operationId: previewForNewWebhook
      tags: [webhooks]
      x-scope: accounts:write
      summary: Try rules before making a webhook
      description: Nothing is sent or stored. A rule that is not given is what a new webhook gets.
      parameters:
        - { $ref: "#/components/parameters/IdempotencyKey" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewPreview" }
      responses:
        "200":
          description: Whether it matches, and what would be sent.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Preview" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/KeyReused" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/webhooks/{webhookId}/test:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
      - { $ref: "#/components/parameters/WebhookId" }
    post:
      operationId: testWebhook
      tags: [webhooks]
      x-scope: accounts:write
      summary: Send a test event
      description: >-
        Sends `{id, type, eventType, data}` to this webhook alone, whatever it subscribes to. It is
        signed, retried and recorded like any other. 409 if the webhook is disabled or deleted.
      parameters:
        - { $ref: "#/components/parameters/IdempotencyKey" }
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/TestEvent" }
      responses:
        "201":
          description: The delivery.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Delivery" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/KeyReused" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/event-types:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
    get:
      operationId: listEventTypes
      tags: [meta]
      x-scope: accounts:read
      summary: List the catalogue of event types, by name
      parameters:
        - { $ref: "#/components/parameters/Limit" }
        - { $ref: "#/components/parameters/Cursor" }
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/EventTypeList" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/event-types/{eventType}:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
      - { name: eventType, in: path, required: true, schema: { $ref: "#/components/schemas/Name" } }
    get:
      operationId: readEventType
      tags: [meta]
      x-scope: accounts:read
      summary: Read an event type
      responses:
        "200":
          description: The event type.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/EventType" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
    put:
      operationId: putEventType
      tags: [operator]
      x-scope: accounts:write
      summary: Add an event type to the catalogue, or replace it
      description: The catalogue never restricts what is delivered.
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewEventType" }
      responses:
        "200":
          description: It was replaced.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/EventType" }
        "201":
          description: It was added.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/EventType" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
    delete:
      operationId: deleteEventType
      tags: [operator]
      x-scope: accounts:write
      summary: Take an event type out of the catalogue
      responses:
        "204":
          description: Deleted.
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/search:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
    get:
      operationId: searchDeliveries
      tags: [deliveries]
      x-scope: accounts:read
      summary: Where an event went, across the account's webhooks
      description: Takes `eventId`, `deliveryId` or both, and gives the deliveries that have either.
      parameters:
        - { $ref: "#/components/parameters/EventId" }
        - { $ref: "#/components/parameters/SoughtDeliveryId" }
        - { $ref: "#/components/parameters/IncludeResolution" }
        - { $ref: "#/components/parameters/Limit" }
        - { $ref: "#/components/parameters/Cursor" }
      responses:
        "200":
          description: Its deliveries, those to deleted webhooks too.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/DeliveryList" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/webhooks/{webhookId}/deliveries:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
      - { $ref: "#/components/parameters/WebhookId" }
    get:
      operationId: listDeliveries
      tags: [deliveries]
      x-scope: accounts:read
      summary: List a webhook's deliveries
      description: >-
        With `unresolved` or `include`, a page that is not the last may be short, or empty.
      parameters:
        - { $ref: "#/components/parameters/Limit" }
        - { $ref: "#/components/parameters/Cursor" }
        - { $ref: "#/components/parameters/Statuses" }
        - { $ref: "#/components/parameters/EventType" }
        - { $ref: "#/components/parameters/EventId" }
        - name: since
          in: query
          description: The earliest `createdAt`.
          schema: { $ref: "#/components/schemas/Time" }
        - name: until
          in: query
          description: Only deliveries created before this.
          schema: { $ref: "#/components/schemas/Time" }
        - { $ref: "#/components/parameters/Unresolved" }
        - name: include
          in: query
          description: >-
            `payload` adds the payloads, up to 8 MiB a page. `resolution` adds `resolvedBy`. One, or
            a comma list.
          explode: false
          schema: { type: array, minItems: 1, items: { type: string, enum: [payload, resolution] } }
      responses:
        "200":
          description: A page.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/DeliveryList" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/webhooks/{webhookId}/deliveries/{deliveryId}:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
      - { $ref: "#/components/parameters/WebhookId" }
      - { $ref: "#/components/parameters/DeliveryId" }
    get:
      operationId: readDelivery
      tags: [deliveries]
      x-scope: accounts:read
      summary: Read a delivery, with its payload and attempts
      responses:
        "200":
          description: The delivery.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/DeliveryDetail" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/webhooks/{webhookId}/deliveries/{deliveryId}/resend:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
      - { $ref: "#/components/parameters/WebhookId" }
      - { $ref: "#/components/parameters/DeliveryId" }
    post:
      operationId: resendDelivery
      tags: [deliveries]
      x-scope: accounts:write
      summary: Send an event again
      description: >-
        Makes a new delivery with the same event id and body. 409 unless the named delivery is
        `FAILED` or `SKIPPED`, or with `force` `DELIVERED`, and when the webhook is disabled or
        deleted. 503 if its body has not been recorded yet, and 410 if it has been dropped.
      parameters:
        - { $ref: "#/components/parameters/IdempotencyKey" }
      requestBody:
        content:
          application/json:
            schema:
              type: object
              additionalProperties: false
              properties:
                force: { type: [boolean, "null"], default: false }
      responses:
        "201":
          description: The delivery already pending for this webhook and event, else a new one.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Delivery" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "410": { $ref: "#/components/responses/Gone" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/KeyReused" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/webhooks/{webhookId}/recover:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
      - { $ref: "#/components/parameters/WebhookId" }
    post:
      operationId: recoverDeliveries
      tags: [deliveries]
      x-scope: accounts:write
      summary: Resend the unresolved events of a time range
      description: >-
        Resends up to 100 events that have no delivered or pending delivery, oldest first, and no
        test event. Repeat the request with `cursor` until `nextCursor` is null. 409 if the webhook
        is disabled or deleted.
      parameters:
        - { $ref: "#/components/parameters/IdempotencyKey" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewRecovery" }
      responses:
        "202":
          description: The batch is queued.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Recovery" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/KeyReused" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/webhooks/{webhookId}/replay:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
      - { $ref: "#/components/parameters/WebhookId" }
    post:
      operationId: replayEvents
      tags: [events]
      x-scope: accounts:write
      summary: Send the logged events that the webhook has not had
      description: >-
        Sends up to 100 that it takes now, oldest first. Repeat the request with `cursor` until
        `nextCursor` is null. 409 if the webhook is disabled or deleted.
      parameters:
        - { $ref: "#/components/parameters/IdempotencyKey" }
      requestBody:
        required: true
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewReplay" }
      responses:
        "202":
          description: The batch is queued.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Recovery" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/KeyReused" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/webhooks/{webhookId}/retry:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
      - { $ref: "#/components/parameters/WebhookId" }
    post:
      operationId: retryNow
      tags: [deliveries]
      x-scope: accounts:write
      summary: Make waiting retries due now
      description: >-
        Takes every waiting retry of the webhook, or one delivery's. The attempt counts as the one
        that was waiting, which is not made again. 409 if the webhook is disabled or deleted, or if
        that delivery has ended.
      parameters:
        - { $ref: "#/components/parameters/IdempotencyKey" }
      requestBody:
        content:
          application/json:
            schema: { $ref: "#/components/schemas/NewRetry" }
      responses:
        "202":
          description: They are due.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Retry" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "409": { $ref: "#/components/responses/Conflict" }
        "413": { $ref: "#/components/responses/TooLarge" }
        "422": { $ref: "#/components/responses/KeyReused" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }
  /v1/webhooks/{webhookId}/stats:
    parameters:
      - { $ref: "#/components/parameters/ActingAccount" }
      - { $ref: "#/components/parameters/WebhookId" }
    get:
      operationId: readStats
      tags: [deliveries]
      x-scope: accounts:read
      summary: Counts by status, and latency, over time
      description: >-
        Of the deliveries that the list gives for the same filters. There are 200 buckets at most,
        aligned to the epoch; the first and the last hold only what lies in the range.
      parameters:
        - { $ref: "#/components/parameters/Statuses" }
        - { $ref: "#/components/parameters/EventType" }
        - { $ref: "#/components/parameters/EventId" }
        - { $ref: "#/components/parameters/Unresolved" }
        - { $ref: "#/components/parameters/IncludeResolution" }
        - name: since
          in: query
          description: By default, 24 hours before `until`.
          schema: { $ref: "#/components/schemas/Time" }
        - name: until
          in: query
          description: By default, now.
          schema: { $ref: "#/components/schemas/Time" }
        - name: bucketSeconds
          in: query
          description: By default, a round width that gives 100 buckets at most.
          schema: { type: integer, minimum: 1, maximum: 31622400 }
      responses:
        "200":
          description: The figures.
          content:
            application/json:
              schema: { $ref: "#/components/schemas/Stats" }
        "400": { $ref: "#/components/responses/Invalid" }
        "401": { $ref: "#/components/responses/Unauthorized" }
        "403": { $ref: "#/components/responses/Forbidden" }
        "404": { $ref: "#/components/responses/NotFound" }
        "429": { $ref: "#/components/responses/RateLimited" }
        "503": { $ref: "#/components/responses/Unavailable" }

components:
  securitySchemes:
    bearer:
      type: http
      scheme: bearer
      description: An account's key, a console link's token, a scoped token, or the admin token.

  parameters:
    AccountId: { name: accountId, in: path, required: true, schema: { $ref: "#/components/schemas/Name" } }
    KeyId: { name: keyId, in: path, required: true, schema: { $ref: "#/components/schemas/Id" } }
    TokenId: { name: tokenId, in: path, required: true, schema: { $ref: "#/components/schemas/Id" } }
    WebhookId:
      name: webhookId
      in: path
      required: true
      description: Its `id` or its `uid`.
      schema: { $ref: "#/components/schemas/Name" }
    DeliveryId: { name: deliveryId, in: path, required: true, schema: { $ref: "#/components/schemas/Id" } }
    ActingAccount:
      name: Hookfleet-Account
      in: header
      description: The account that the admin token acts for.
      schema: { $ref: "#/components/schemas/Name" }
    IdempotencyKey:
      name: Idempotency-Key
      in: header
      description: >-
        For 24 hours, the same request with this key changes nothing and gets the first answer, with
        `Idempotent-Replayed: true`. Refusals are not kept.
      schema: { $ref: "#/components/schemas/Name" }
    IfMatch:
      name: If-Match
      in: header
      description: Act only if this is still the `ETag`.
      schema: { type: string }
    IfNoneMatch:
      name: If-None-Match
      in: header
      description: With `*`, act only if it does not exist.
      schema: { type: string }
    Statuses:
      name: status
      in: query
      description: One, or a comma list. The parameter may be repeated.
      explode: false
      schema:
        type: array
        minItems: 1
        items: { $ref: "#/components/schemas/Status" }
    EventType: { name: event, in: query, description: An exact event type., schema: { $ref: "#/components/schemas/Name" } }
    EventId: { name: eventId, in: query, schema: { $ref: "#/components/schemas/EventIdQuery" } }
    SoughtDeliveryId: { name: deliveryId, in: query, schema: { $ref: "#/components/schemas/Id" } }
    Unresolved:
      name: unresolved
      in: query
      description: >-
        Only those whose event has no delivered or pending delivery. Events of two types are
        two events, even under one id.
      schema: { type: boolean, default: false }
    IncludeResolution:
      name: include
      in: query
      description: Adds `resolvedBy` to deliveries, and `recovered` to counts.
      schema: { type: string, enum: [resolution] }
    Limit:
      name: limit
      in: query
      schema: { type: integer, minimum: 1, maximum: 100, default: 50 }
    Cursor:
      name: cursor
      in: query
      description: The `nextCursor` of the page before.
      schema: { type: string }

  headers:
    ETag: { description: "For `If-Match`.", schema: { type: string } }

  responses:
    Invalid:
      description: The request is wrong. `field` names the member, parameter or header.
      content: &problem
        application/problem+json:
          schema: { $ref: "#/components/schemas/Problem" }
    Unauthorized:
      description: The token is missing, unknown, revoked or expired.
      content: *problem
    Forbidden:
      description: The token lacks the scope, the link is read-only, or the account is disabled.
      content: *problem
    NotFound:
      description: It does not exist, or this token cannot see it.
      content: *problem
    Conflict:
      description: The present state does not allow it.
      content: *problem
    Gone:
      description: It is past its retention.
      content: *problem
    Stale:
      description: "`If-Match` or `If-None-Match` does not hold."
      content: *problem
    TooLarge:
      description: The body is past its limit.
      content: *problem
    KeyReused:
      description: The `Idempotency-Key` was used for a different request.
      content: *problem
    RateLimited:
      description: The account is past its limit of requests a minute.
      headers:
        Retry-After: { description: Seconds to wait., required: true, schema: { type: integer } }
        RateLimit-Limit: { description: Requests a minute., required: true, schema: { type: integer } }
        RateLimit-Remaining: { description: Those left., required: true, schema: { type: integer } }
        RateLimit-Reset: { description: Seconds left., required: true, schema: { type: integer } }
      content: *problem
    Unavailable:
      description: Something that the request needs is away. Try again.
      content: *problem

  # Client generators set three rules, which tests/system/api/test_generated_clients.py holds. A default is
  # given in words, since `default` makes a member required or has it sent. Members that extend a
  # schema go inside `allOf`. An object that may be null has a name, and stands under `anyOf`.
  schemas:
    Id: { type: string, format: uuid }
    Time: { type: string, format: date-time }
    TimeOrNull: { type: [string, "null"], format: date-time }
    Name:
      description: 1 to 255 bytes of UTF-8 with no control character.
      type: string
      minLength: 1
      maxLength: 255
    EventIdQuery:
      description: An event's id, as it was emitted or as the `webhook-id` header spells it.
      type: string
      minLength: 1
      maxLength: 765
    Description: { type: [string, "null"], maxLength: 1000 }
    NextCursor: { type: [string, "null"], description: Null on the last page. }
    HistoryAsOf:
      description: History is complete up to this time. Null until a recorder has run.
      type: [string, "null"]
      format: date-time
    Problem:
      type: object
      required: [type, title, status, detail]
      properties:
        type: { type: string }
        title: { type: string }
        status: { type: integer }
        detail: { type: string, description: "The cause, in plain words." }
        field: { type: string }
    Session:
      type: object
      required: [kind, accountId, readOnly, expiresAt]
      properties:
        kind: { type: string, enum: [admin, token, key, link] }
        scopes: { $ref: "#/components/schemas/Scopes" }
        accountId: { type: [string, "null"], description: Null for the admin acting for nobody. }
        readOnly: { type: boolean }
        expiresAt: { $ref: "#/components/schemas/TimeOrNull" }

    Event:
      description: >-
        `eventType` or `event` can stand for `type`, and `account_id` or `accountid` for `accountId`.
        Account members must agree. The account defaults to `Hookfleet-Account`, then to the
        fleet's default account.
      type: object
      properties:
        id: { type: [string, number] }
        type: { $ref: "#/components/schemas/Name" }
        accountId: { type: [string, number] }
      examples: [{ type: invoice.paid, accountId: acme, data: { amount: 1200 } }]
    ErasedEvents:
      type: object
      required: [bodies]
      properties:
        bodies: { type: integer, description: "How many, with the copies for resends." }
    EventAccepted:
      type: object
      required: [id]
      properties:
        id: { type: string }

    Metadata:
      description: Your own notes, which hookfleet only keeps. 4 KiB of JSON at most.
      type: object
      maxProperties: 100
      additionalProperties: true
    Limits:
      description: What the account's keys and links may set up. A member that is not given gets its default.
      type: object
      additionalProperties: false
      properties:
        webhooks: { type: [integer, "null"], minimum: 0, maximum: 2147483647 }
        settingsBytes: { type: [integer, "null"], minimum: 0, maximum: 2147483647 }
        maxConcurrency: { type: [integer, "null"], minimum: 1, maximum: 10000 }
        httpsOnly: { type: [boolean, "null"] }
    AccountSettings:
      type: object
      properties:
        name: { type: [string, "null"], maxLength: 255, description: What people call it. }
        metadata:
          anyOf: [{ $ref: "#/components/schemas/Metadata" }, { type: "null" }]
        requestsPerMinute: { type: [integer, "null"], minimum: 1, maximum: 10000000, description: "By default `6000`." }
        enabled:
          type: [boolean, "null"]
          description: When false, its keys and links get 403 and its deliveries are skipped. By default `true`.
        limits:
          description: >-
            By default `{"webhooks": 10000, "settingsBytes": 16777216, "maxConcurrency": null, "httpsOnly": false}`.
          anyOf: [{ $ref: "#/components/schemas/Limits" }, { type: "null" }]
    NewAccount:
      allOf:
        - { $ref: "#/components/schemas/AccountSettings" }
        - type: object
          required: [id]
          properties:
            id:
              description: What events give as `accountId`, with no space at either end.
              anyOf: [{ $ref: "#/components/schemas/Name" }, { type: integer }]
      unevaluatedProperties: false
    AccountChanges:
      allOf: [{ $ref: "#/components/schemas/AccountSettings" }]
      unevaluatedProperties: false
    AccountPut:
      description: Members that only an answer has are ignored.
      allOf: [{ $ref: "#/components/schemas/AccountSettings" }]
    Account:
      required: [name, metadata, requestsPerMinute, enabled, limits]
      allOf:
        - { $ref: "#/components/schemas/AccountSettings" }
        - type: object
          required: [id, erasing, kafkaCopiesExpireAt, createdAt]
          properties:
            id: { $ref: "#/components/schemas/Name" }
            erasing: { type: boolean }
            kafkaCopiesExpireAt:
              type: [string, "null"]
              format: date-time
              description: While it is being erased. Null if Kafka did not say, or keeps records for ever.
            createdAt: { $ref: "#/components/schemas/Time" }
    CreatedAccount:
      allOf:
        - { $ref: "#/components/schemas/Account" }
        - type: object
          required: [apiKey, apiKeyId]
          properties:
            apiKey: { type: string }
            apiKeyId: { $ref: "#/components/schemas/Id" }
    AccountList:
      type: object
      required: [data, nextCursor]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/Account" } }
        nextCursor: { $ref: "#/components/schemas/NextCursor" }
    NewKey:
      type: object
      additionalProperties: false
      properties:
        description: { $ref: "#/components/schemas/Description" }
    Key:
      type: object
      required: [id, hint, description, createdAt, revokedAt]
      properties:
        id: { $ref: "#/components/schemas/Id" }
        hint: { type: string, description: The key's last four characters. }
        description: { $ref: "#/components/schemas/Description" }
        createdAt: { $ref: "#/components/schemas/Time" }
        revokedAt: { $ref: "#/components/schemas/TimeOrNull" }
    CreatedKey:
      allOf:
        - { $ref: "#/components/schemas/Key" }
        - type: object
          required: [apiKey]
          properties:
            apiKey: { type: string }
    KeyList:
      type: object
      required: [data, nextCursor]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/Key" } }
        nextCursor: { $ref: "#/components/schemas/NextCursor" }
    Scopes:
      type: array
      minItems: 1
      items: { type: string, enum: ["events:write", "accounts:read", "accounts:write", "links:write"] }
    NewToken:
      type: object
      additionalProperties: false
      required: [name, scopes]
      properties:
        name: { type: string, minLength: 1, maxLength: 255 }
        scopes: { $ref: "#/components/schemas/Scopes" }
    Token:
      type: object
      required: [id, name, hint, scopes, createdAt, revokedAt]
      properties:
        id: { $ref: "#/components/schemas/Id" }
        name: { type: string }
        hint: { type: string, description: The token's last characters. }
        scopes: { $ref: "#/components/schemas/Scopes" }
        createdAt: { $ref: "#/components/schemas/Time" }
        revokedAt: { $ref: "#/components/schemas/TimeOrNull" }
    CreatedToken:
      allOf:
        - { $ref: "#/components/schemas/Token" }
        - type: object
          required: [token]
          properties:
            token: { type: string }
    TokenList:
      type: object
      required: [data, nextCursor]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/Token" } }
        nextCursor: { $ref: "#/components/schemas/NextCursor" }
    AuditEntry:
      type: object
      required: [id, at, actor, actorKind, actorId, action, accountId, webhookId, subject, changes]
      properties:
        id: { type: string }
        at: { $ref: "#/components/schemas/Time" }
        actor: { type: string }
        actorKind: { type: string, enum: [admin, token, key, link, fleet] }
        actorId: { type: [string, "null"], description: The id of the token or the key. }
        action: { type: string, description: "Such as `webhook.update`." }
        accountId: { type: [string, "null"] }
        webhookId: { type: [string, "null"] }
        subject: { type: [string, "null"], description: The id of whatever else it concerns. }
        changes:
          description: Each field that changed, as `from` and `to`, with secrets masked.
          type: object
          additionalProperties: true
    AuditList:
      type: object
      required: [data, nextCursor]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/AuditEntry" } }
        nextCursor: { $ref: "#/components/schemas/NextCursor" }
    NewConsoleLink:
      type: object
      additionalProperties: false
      properties:
        readOnly: { type: [boolean, "null"], description: "By default `false`." }
        expiresInSeconds: { type: [integer, "null"], minimum: 1, maximum: 86400, description: "By default `3600`." }
        actor: { type: [string, "null"], maxLength: 255, description: "Who will use it, for the audit trail." }
    ConsoleLink:
      type: object
      required: [url, token, readOnly, expiresAt]
      properties:
        url: { type: string, description: "`/console/#token=...`: put the API's origin before it." }
        token: { type: string }
        actor: { type: [string, "null"] }
        readOnly: { type: boolean }
        expiresAt: { $ref: "#/components/schemas/Time" }

    SignatureScheme: { type: string, enum: [standard, ed25519, hmac] }
    RetryPolicy: { type: string, enum: [standard, brief, persistent] }
    HeaderPrefix: { type: string, maxLength: 50, pattern: "^[A-Za-z0-9]([A-Za-z0-9-]*[A-Za-z0-9])?$" }
    CustomHeaders:
      type: object
      maxProperties: 20
      additionalProperties: { type: string, minLength: 1 }
    WebhookSettings:
      type: object
      properties:
        uid:
          description: Your own id, unique in the account. It serves wherever `id` does.
          type: [string, "null"]
          minLength: 1
          maxLength: 255
        url:
          description: >-
            http or https. Credentials in it are sent as basic authentication, and read back as
            `***`; sending that same masked URL keeps them. A read-only link also gets `***` for the
            path from its first segment of 16 characters or more, and for the query's values.
          type: string
          maxLength: 2048
          examples: ["https://example.com/hooks"]
        description: { $ref: "#/components/schemas/Description" }
        metadata:
          anyOf: [{ $ref: "#/components/schemas/Metadata" }, { type: "null" }]
        events:
          description: Names, or globs in which `*` crosses dots. Null means every event.
          type: [array, "null"]
          minItems: 1
          maxItems: 256
          items: { $ref: "#/components/schemas/Name" }
        filter:
          description: An event that does not match makes no delivery.
          anyOf: [{ $ref: "#/components/schemas/Filter" }, { type: "null" }]
        template: { $ref: "#/components/schemas/Template" }
        enabled:
          description: A disabled webhook's deliveries are `SKIPPED`. By default `true`.
          type: [boolean, "null"]
        paused:
          description: A paused webhook's deliveries stay `PENDING`, for 72 hours at most. By default `false`.
          type: [boolean, "null"]
        activeFrom:
          description: Events appended before this are not routed to the webhook.
          type: [string, "null"]
          format: date-time
        ordering:
          description: >-
            `key` delivers the events of each Kafka key one at a time, in order, and `all` does so for
            all of them. It is set when the webhook is made; changing it is 409.
          anyOf: [{ $ref: "#/components/schemas/Ordering" }, { type: "null" }]
        orderKey:
          description: >-
            For `key`: a selector, such as `{/data/customer}`, that takes the Kafka key's place.
          type: [string, "null"]
          maxLength: 1000
        secret:
          description: >-
            Made if absent. To import one: `whsec_...` for `standard`, `whsk_...` for `ed25519`, any
            text for `hmac`. It is in an answer only when the request set it, and for `ed25519` the
            answer has the `whpk_` public key in its place.
          type: [string, "null"]
        signature:
          description: By default `standard`.
          anyOf: [{ $ref: "#/components/schemas/SignatureScheme" }, { type: "null" }]
        headerPrefix:
          description: >-
            What the names of the signature's headers start with: `svix` gives `svix-id`,
            `svix-timestamp` and `svix-signature`, and a list gives each set. For `hmac` it names
            the id's header alone. By default `webhook`.
          anyOf:
            - { $ref: "#/components/schemas/HeaderPrefix" }
            - { type: array, minItems: 1, maxItems: 4, items: { $ref: "#/components/schemas/HeaderPrefix" } }
            - { type: "null" }
        signedContent:
          description: For `hmac`. Holds `{body}`, and may hold `{timestamp}` and `{id}`. By default `{timestamp}.{body}`.
          type: [string, "null"]
          maxLength: 200
        signatureFormat:
          description: For `hmac`. Holds `{hex}` or `{base64}`, and may hold `{timestamp}`. By default `{hex}`.
          type: [string, "null"]
          maxLength: 200
        signatureHeader:
          description: For `hmac`. By default `X-Webhook-Signature`.
          type: [string, "null"]
          maxLength: 200
        timestampHeader:
          description: For `hmac`. By default `X-Webhook-Timestamp`.
          type: [string, "null"]
          maxLength: 200
        headers:
          description: >-
            Sent with every attempt: printable ASCII, 8 KiB in all. None may frame the request or
            replace the signature. Values read back as `***`; sending `***` keeps the stored value,
            unless `url` moves to another origin.
          anyOf: [{ $ref: "#/components/schemas/CustomHeaders" }, { type: "null" }]
        auth:
          anyOf: [{ $ref: "#/components/schemas/Auth" }, { type: "null" }]
        tls:
          anyOf: [{ $ref: "#/components/schemas/Tls" }, { type: "null" }]
        retryPolicy:
          description: By default `standard`.
          anyOf: [{ $ref: "#/components/schemas/RetryPolicy" }, { type: "null" }]
        retryDelays:
          description: >-
            Replace the policy's waits, 7 days in all; `[]` means one attempt. Each is a duration
            such as `"90s"`, or a number of seconds. They read back as durations.
          type: [array, "null"]
          maxItems: 20
          items:
            anyOf:
              - { type: string, pattern: "^[0-9]+(ms|s|m|h|d)$" }
              - { type: number, minimum: 0.001, maximum: 604800 }
        honorRetryAfter: { type: [boolean, "null"], description: "By default `false`." }
        timeoutSeconds: { type: [integer, "null"], minimum: 1, maximum: 60, description: "By default `15`." }
        maxConcurrency: { type: [integer, "null"], minimum: 1, maximum: 10000, description: "By default `100`." }
        ratePerSecond:
          description: Null means no limit.
          type: [number, "null"]
          minimum: 0.001
          maximum: 1000000
        disableAfter:
          description: >-
            Disables the webhook after this much unbroken failure, such as `72h`. Null means the
            fleet's setting, and `off` never.
          type: [string, "null"]
          pattern: "^([0-9]+(ms|s|m|h|d)|off)$"
        disableOnGone: { type: [boolean, "null"], description: "A 410 disables the webhook. By default `false`." }
    Filter:
      description: >-
        Selectors with their tests, all of which must hold, such as `{"/data/total": {"gte": 100}}`.
        The tests are `eq`, `ne`, `in`, `prefix`, `exists`, `gt`, `gte`, `lt` and `lte`, and a bare
        value means `eq`. `any`, `all` and `not` combine filters, 8 deep. 100 tests and 16 KiB at most.
      type: object
      additionalProperties: true
    Template:
      description: >-
        What to send in place of the event: any JSON, whose strings hold selectors in doubled braces,
        such as `{"text": "Paid: {{/data/total}}"}`. 16 deep, 256 selectors and 16 KiB at most.
    Auth:
      description: OAuth2 client credentials. The token is sent in `Authorization`.
      type: object
      additionalProperties: false
      required: [type, tokenUrl, clientId, clientSecret]
      properties:
        type: { type: string, enum: [oauth2] }
        tokenUrl: { type: string, maxLength: 2048 }
        clientId: { type: string, minLength: 1, maxLength: 1000 }
        clientSecret:
          description: >-
            Reads back as `***`. Sending that keeps it, unless `url` or `tokenUrl` moves to another origin.
          type: string
          minLength: 1
          maxLength: 4000
        scope: { type: [string, "null"], maxLength: 2000 }
        audience: { type: [string, "null"], maxLength: 2000 }
    Tls:
      description: A client certificate, and roots for this webhook alone, in PEM.
      type: object
      additionalProperties: false
      properties:
        certificate: { type: [string, "null"], maxLength: 16384, description: With any intermediates. }
        key: { type: [string, "null"], maxLength: 16384, description: "Reads back as `***`, as `clientSecret` does." }
        ca: { type: [string, "null"], maxLength: 32768, description: Trusted in place of the fleet's roots. }
        subject: { type: [string, "null"], description: The certificate's. A request's is ignored. }
        expiresAt: { type: [string, "null"], description: "When the certificate expires, in RFC 3339." }
        caExpiresAt: { type: [string, "null"], description: When the last of the roots does. }
    NewPreview:
      type: object
      additionalProperties: false
      required: [event]
      properties:
        event: { type: object, additionalProperties: true, description: A JSON event. }
        headers:
          anyOf: [{ $ref: "#/components/schemas/PreviewHeaders" }, { type: "null" }]
        events:
          description: To try in place of the webhook's. Null tries every type.
          type: [array, "null"]
          minItems: 1
          maxItems: 256
          items: { $ref: "#/components/schemas/Name" }
        filter:
          description: To try in place of the webhook's. Null tries none, as it does for `template`.
          anyOf: [{ $ref: "#/components/schemas/Filter" }, { type: "null" }]
        template: { $ref: "#/components/schemas/Template" }
      examples: [{ event: { type: invoice.paid, data: { total: 120 } } }]
    PreviewHeaders:
      description: A CloudEvent's, as Kafka spells them, such as `ce_subject`.
      type: object
      additionalProperties: { type: string }
    Preview:
      type: object
      required: [matches, excludedBy, contentType, payload, error]
      properties:
        matches: { type: boolean }
        excludedBy: { type: [string, "null"], description: "`events` or `filter`, if it does not match." }
        contentType: { type: [string, "null"] }
        payload: { type: [string, "null"], description: The exact body. Null if nothing would be sent. }
        error: { type: [string, "null"], description: Why the template gave no result. }
    DataSchema:
      description: A JSON Schema of an event's `data`. Nothing is checked against it.
      type: object
      additionalProperties: true
    NewEventType:
      type: object
      additionalProperties: false
      properties:
        description: { type: [string, "null"], maxLength: 10000 }
        schema:
          anyOf: [{ $ref: "#/components/schemas/DataSchema" }, { type: "null" }]
        example: { description: "An event's `data`, which a test event of this type gets." }
    EventType:
      type: object
      required: [name, description, schema, example, createdAt, updatedAt]
      properties:
        name: { $ref: "#/components/schemas/Name" }
        description: { type: [string, "null"] }
        schema:
          anyOf: [{ $ref: "#/components/schemas/DataSchema" }, { type: "null" }]
        example: { description: "An event's `data`, or null." }
        createdAt: { $ref: "#/components/schemas/Time" }
        updatedAt: { $ref: "#/components/schemas/Time" }
    EventTypeList:
      type: object
      required: [data, nextCursor]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/EventType" } }
        nextCursor: { $ref: "#/components/schemas/NextCursor" }
    WebhookChanges:
      allOf: [{ $ref: "#/components/schemas/WebhookSettings" }]
      unevaluatedProperties: false
    NewWebhook:
      allOf: [{ $ref: "#/components/schemas/WebhookSettings" }]
      required: [url]
      unevaluatedProperties: false
    WebhookPut:
      allOf: [{ $ref: "#/components/schemas/WebhookSettings" }]
      required: [url]
    Webhook:
      description: Has every setting but `secret`, with defaults filled in.
      required: [url, enabled, paused, signature]
      allOf:
        - { $ref: "#/components/schemas/WebhookSettings" }
        - type: object
          required: [id, accountId, publicKey, rotationEndsAt, createdAt, updatedAt]
          properties:
            id: { $ref: "#/components/schemas/Id" }
            accountId: { $ref: "#/components/schemas/Name" }
            publicKey: { type: [string, "null"], description: "The `whpk_` key, for `ed25519`." }
            disabledReason:
              description: "`failing` or `gone` if the fleet has disabled it, until it is enabled again."
              type: [string, "null"]
            rotationEndsAt: { $ref: "#/components/schemas/TimeOrNull" }
            createdAt: { $ref: "#/components/schemas/Time" }
            updatedAt: { $ref: "#/components/schemas/Time" }
            deletedAt: { $ref: "#/components/schemas/TimeOrNull" }
            health: { $ref: "#/components/schemas/Health" }
            backlog: { $ref: "#/components/schemas/Backlog" }
            retries: { $ref: "#/components/schemas/WaitingRetries" }
            historyAsOf: { $ref: "#/components/schemas/HistoryAsOf" }
    WaitingRetries:
      description: The retries that `retry` would make due. It comes with one webhook and `include=health`.
      type: object
      required: [count, nextAt, truncated]
      properties:
        count: { type: integer }
        nextAt: { $ref: "#/components/schemas/TimeOrNull" }
        truncated: { type: boolean, description: "Only the oldest 20,000 pending deliveries were examined." }
    BacklogList:
      allOf:
        - { $ref: "#/components/schemas/WebhookList" }
        - type: object
          required: [webhooks, deliveries]
          properties:
            webhooks: { type: integer, description: "How many have a backlog, listed or not." }
            deliveries: { type: integer, description: How many wait in all of those. }
    Backlog:
      description: >-
        The deliveries that wait for anything but a retry's time. It comes with a webhook that is
        read alone, or listed with `include=health`.
      type: object
      required: [count, oldestAt, waitingFor, waitingDetail]
      properties:
        count: { type: integer }
        oldestAt: { $ref: "#/components/schemas/TimeOrNull" }
        waitingFor:
          anyOf: [{ $ref: "#/components/schemas/WaitingFor" }, { type: "null" }]
        waitingDetail: { $ref: "#/components/schemas/WaitingDetail" }
    Ordering: { type: string, enum: [key, all] }
    WaitingFor:
      description: >-
        `retry`: its time has not come. `pause` and `rate`: the webhook's own settings. `endpoint`:
        it is slow or failing. `share`: it is other accounts' turn. `order`: an earlier delivery of
        its line. `fleet`: a fault on the sender's side. Null if it is on its way, or has ended.
      type: string
      enum: [retry, pause, rate, endpoint, share, order, fleet]
    WaitingDetail: { type: [string, "null"], description: "The fault, for `fleet`." }
    HealthState:
      description: >-
        Of the last day's attempts: `failing` if the newest 5 failed, `degraded` if one of the
        newest 20 did, else `healthy`, or `idle` if there are none. It is `degraded` at best
        while it is not paused and a delivery has been parked or untried for 10 s.
      type: string
      enum: [healthy, degraded, failing, idle]
    Health:
      description: The counts are of the newest 100 deliveries of the last 24 hours.
      allOf:
        - { $ref: "#/components/schemas/Counts" }
        - type: object
          required: [state, lastDeliveryAt, lastFailure]
          properties:
            state: { $ref: "#/components/schemas/HealthState" }
            lastDeliveryAt: { $ref: "#/components/schemas/TimeOrNull" }
            lastFailure:
              anyOf: [{ $ref: "#/components/schemas/Failure" }, { type: "null" }]
    Failure:
      description: The newest failed attempt of the last day, or a delivery that failed with no attempt.
      type: object
      required: [at, deliveryId, httpStatus, error, reason]
      properties:
        at: { $ref: "#/components/schemas/Time" }
        deliveryId: { $ref: "#/components/schemas/Id" }
        httpStatus: { type: [integer, "null"] }
        error: { type: [string, "null"], description: As an attempt has it. }
        reason: { type: [string, "null"], description: As its delivery has it. }
    WebhookList:
      type: object
      required: [data, nextCursor]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/Webhook" } }
        nextCursor: { $ref: "#/components/schemas/NextCursor" }
        historyAsOf: { $ref: "#/components/schemas/HistoryAsOf" }
    ImportBatch:
      type: object
      additionalProperties: false
      required: [items]
      properties:
        items: { type: array, maxItems: 100, items: { $ref: "#/components/schemas/ImportItem" } }
        dryRun: { type: [boolean, "null"], description: Apply nothing. }
        overwriteSecrets: { type: [boolean, "null"], description: Set `secret` on webhooks that exist. }
    ImportItem:
      description: >-
        Has `account` or `webhook`, with the settings to give it; what is wrong with those is in the
        item's result. A webhook is found by its `uid`, and a null gives it what a new one would get.
        `ifNew` has more settings, for a new webhook only.
      type: object
      additionalProperties: false
      required: [accountId]
      properties:
        accountId: { type: string }
        account: { type: object, additionalProperties: true }
        webhook: { type: object, additionalProperties: true }
        ifNew: { type: object, additionalProperties: true }
    ImportOutcome:
      type: object
      required: [applied, results]
      properties:
        applied: { type: boolean }
        results: { type: array, description: In the items' order., items: { $ref: "#/components/schemas/ImportResult" } }
    ImportResult:
      type: object
      required: [action, problems]
      properties:
        action: { type: string, enum: [create, change, keep, refuse] }
        id: { $ref: "#/components/schemas/Id" }
        changes: { type: array, description: The fields that differ., items: { type: string } }
        secretDiffers: { type: boolean, description: The stored secret was kept in place of the item's. }
        problems: { type: array, items: { $ref: "#/components/schemas/Problem" } }
    NewRotation:
      type: object
      additionalProperties: false
      properties:
        secret: { type: [string, "null"], description: Made if absent. }
        overlapSeconds:
          description: How long the old secret stays in use. Required for `hmac`. By default `86400`.
          type: [integer, "null"]
          minimum: 0
          maximum: 2592000
    Rotation:
      type: object
      required: [secret, activeAt, previousExpiresAt]
      properties:
        secret: { type: string, description: "For `ed25519`, the `whpk_` public key." }
        activeAt: { type: string, format: date-time, description: When it starts to sign. }
        previousExpiresAt: { type: string, format: date-time, description: When the old one stops. }
    TestEvent:
      type: object
      additionalProperties: false
      properties:
        type: { type: [string, "null"], minLength: 1, maxLength: 255, description: "By default `webhook.test`." }
        data: { description: "Any JSON. By default, the catalogue's example of the type." }

    Status: { type: string, enum: [PENDING, DELIVERED, FAILED, SKIPPED] }
    Delivery:
      type: object
      required:
        [id, webhookId, eventId, event, status, reason, attemptCount, nextAttemptAt, waitingFor,
         waitingDetail, waitingSince, resendOf, createdAt]
      properties:
        id: { $ref: "#/components/schemas/Id" }
        webhookId: { $ref: "#/components/schemas/Id" }
        accountId: { $ref: "#/components/schemas/Name" }
        eventId: { $ref: "#/components/schemas/Name" }
        event: { $ref: "#/components/schemas/Name" }
        status: { $ref: "#/components/schemas/Status" }
        reason:
          type: [string, "null"]
          enum: [exhausted, refused, blocked, expired, lost, oversized, disabled, deleted, null]
        attemptCount: { type: integer }
        nextAttemptAt: { $ref: "#/components/schemas/TimeOrNull" }
        waitingFor:
          anyOf: [{ $ref: "#/components/schemas/WaitingFor" }, { type: "null" }]
        waitingDetail: { $ref: "#/components/schemas/WaitingDetail" }
        waitingSince: { type: [string, "null"], format: date-time, description: When it was parked. }
        resolvedBy:
          anyOf: [{ $ref: "#/components/schemas/Resolution" }, { type: "null" }]
        resendOf: { type: [string, "null"], format: uuid }
        createdAt: { $ref: "#/components/schemas/Time" }
        contentType: { type: [string, "null"] }
        payload:
          description: The exact body. Null if it has not been recorded yet, or has been dropped.
          type: [string, "null"]
        payloadBase64:
          description: In place of `payload` if the body is not UTF-8, or holds a NUL.
          type: string
    Resolution:
      description: >-
        For a failed or skipped delivery, another of its event to the same webhook: one that has been
        delivered or, failing that, is pending. It comes with one delivery, or with `include=resolution`.
      type: object
      required: [id, status]
      properties:
        id: { $ref: "#/components/schemas/Id" }
        status: { $ref: "#/components/schemas/Status" }
    DeliveryDetail:
      required: [contentType]
      allOf:
        - { $ref: "#/components/schemas/Delivery" }
        - type: object
          required: [attempts, bodyDropped]
          properties:
            bodyDropped: { type: boolean, description: "The body has been erased, or is past its retention." }
            attempts: { type: array, description: Oldest first., items: { $ref: "#/components/schemas/Attempt" } }
    Attempt:
      type: object
      required: [number, startedAt, durationMs, httpStatus, error, errorDetail, responseSnippet]
      properties:
        number: { type: integer }
        startedAt: { $ref: "#/components/schemas/Time" }
        durationMs: { type: integer }
        httpStatus: { type: [integer, "null"] }
        error: { type: [string, "null"], enum: [timeout, dns, network, tls, blocked, token, null] }
        errorDetail: { type: [string, "null"] }
        responseSnippet: { type: [string, "null"], description: The answer's first 1 KiB with secrets masked. }
    DeliveryList:
      type: object
      required: [data, nextCursor, historyAsOf]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/Delivery" } }
        unmatched:
          description: In a search, the newest 100 events with that id which matched no webhook.
          type: array
          items: { $ref: "#/components/schemas/LoggedEvent" }
        nextCursor: { $ref: "#/components/schemas/NextCursor" }
        historyAsOf: { $ref: "#/components/schemas/HistoryAsOf" }
    LoggedEvent:
      type: object
      required: [id, type, createdAt]
      properties:
        id: { $ref: "#/components/schemas/Name" }
        type: { $ref: "#/components/schemas/Name" }
        accountId: { $ref: "#/components/schemas/Name" }
        matched: { type: boolean, description: "A webhook took it when it arrived. The feed leaves this out." }
        createdAt: { $ref: "#/components/schemas/Time" }
        contentType: { type: [string, "null"] }
        payload:
          description: The exact body. Null if it has been dropped.
          type: [string, "null"]
        payloadBase64:
          description: In place of `payload` if the body is not UTF-8, or holds a NUL.
          type: string
    EventList:
      type: object
      required: [data, nextCursor, historyAsOf]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/LoggedEvent" } }
        nextCursor: { $ref: "#/components/schemas/NextCursor" }
        historyAsOf: { $ref: "#/components/schemas/HistoryAsOf" }
    FeedPage:
      type: object
      required: [data, nextCursor, hasMore, historyAsOf]
      properties:
        data: { type: array, items: { $ref: "#/components/schemas/LoggedEvent" } }
        nextCursor: { type: string }
        hasMore: { type: boolean, description: Whether to ask again at once. }
        historyAsOf: { $ref: "#/components/schemas/HistoryAsOf" }
    WantedEvents:
      description: Only these types or globs.
      type: [array, "null"]
      minItems: 1
      maxItems: 256
      items: { $ref: "#/components/schemas/Name" }
    NewReplay:
      type: object
      additionalProperties: false
      required: [since]
      properties:
        since: { $ref: "#/components/schemas/Time" }
        until: { $ref: "#/components/schemas/TimeOrNull" }
        events: { $ref: "#/components/schemas/WantedEvents" }
        includeDelivered: { type: [boolean, "null"], description: "By default `false`." }
        cursor: { type: [string, "null"] }
    NewRecovery:
      type: object
      additionalProperties: false
      required: [since]
      properties:
        since: { $ref: "#/components/schemas/Time" }
        until: { $ref: "#/components/schemas/TimeOrNull" }
        events: { $ref: "#/components/schemas/WantedEvents" }
        status: { type: [string, "null"], pattern: "^(FAILED|SKIPPED)$", description: "`FAILED` or `SKIPPED`. By default both." }
        event: { type: [string, "null"], minLength: 1, maxLength: 255, description: "An exact type, as the list takes it." }
        eventId: { type: [string, "null"], minLength: 1, maxLength: 765, description: As the list takes it. }
        cursor: { type: [string, "null"] }
    Recovery:
      type: object
      required: [queued, withoutBody, nextCursor]
      properties:
        queued: { type: integer }
        withoutBody:
          description: Those passed over because their body is not recorded yet, or has been dropped.
          type: integer
        nextCursor: { $ref: "#/components/schemas/NextCursor" }
    NewRetry:
      type: object
      additionalProperties: false
      properties:
        deliveryId: { type: [string, "null"], format: uuid, description: Only this delivery's. }
    Retry:
      type: object
      required: [queued, withoutBody, continues]
      properties:
        queued: { type: integer, description: Retries made due so far. }
        withoutBody:
          description: Retries that keep their time, because history does not have their body.
          type: integer
        continues:
          description: There may be more, which are being made due with no further request.
          type: boolean
    Counts:
      type: object
      required: [delivered, pending, failed, skipped]
      properties:
        delivered: { type: integer }
        pending: { type: integer }
        failed: { type: integer }
        skipped: { type: integer }
        recovered: { $ref: "#/components/schemas/Recovered" }
    Recovered:
      description: In stats with `include=resolution`, how many of those have had their event delivered by another.
      type: object
      required: [failed, skipped]
      properties:
        failed: { type: integer }
        skipped: { type: integer }
    Stats:
      type: object
      required: [since, until, bucketSeconds, buckets, totals, truncated, historyAsOf]
      properties:
        since: { $ref: "#/components/schemas/Time" }
        until: { $ref: "#/components/schemas/Time" }
        bucketSeconds: { type: integer }
        buckets: { type: array, description: Oldest first., items: { $ref: "#/components/schemas/Bucket" } }
        totals: { $ref: "#/components/schemas/Counts" }
        truncated:
          description: >-
            Only the newest were counted: a million of each status, or 100,000 with `event`, or
            with `unresolved` those among 5,000 failed or skipped ones.
          type: boolean
        recoveredTruncated:
          description: Only the newest 5,000 failed or skipped deliveries were examined for `recovered`.
          type: boolean
        historyAsOf: { $ref: "#/components/schemas/HistoryAsOf" }
    Bucket:
      description: The deliveries created in one stretch of time, by their present status.
      allOf:
        - { $ref: "#/components/schemas/Counts" }
        - type: object
          required: [start, latencyMs, firstAttemptDelayMs]
          properties:
            start: { $ref: "#/components/schemas/Time" }
            latencyMs:
              description: How long the attempts of up to 100 of the bucket's deliveries took.
              anyOf: [{ $ref: "#/components/schemas/Spread" }, { type: "null" }]
            firstAttemptDelayMs:
              description: From emit to first attempt, for those of them that have had one.
              anyOf: [{ $ref: "#/components/schemas/Spread" }, { type: "null" }]
    Spread:
      type: object
      required: [p50, p95, max]
      properties:
        p50: { type: integer }
        p95: { type: integer }
        max: { type: integer }
