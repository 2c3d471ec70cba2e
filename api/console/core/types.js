// The API's answers, as far as the console reads them. proto/openapi.yaml is the reference.

/**
 * @typedef {object} Session
 * @property {"admin" | "token" | "key" | "link"} kind
 * @property {string | null} accountId
 * @property {boolean} readOnly
 * @property {string | null} expiresAt
 */

/**
 * @template T
 * @typedef {{ data: T[], nextCursor: string | null, historyAsOf?: string | null }} List
 */

/**
 * @typedef {object} Account
 * @property {string} id
 * @property {string | null} name
 * @property {boolean} enabled
 * @property {boolean} erasing
 * @property {number} requestsPerMinute
 * @property {string} createdAt
 */

/** @typedef {"delivered" | "pending" | "failed" | "skipped"} Outcome */
/** @typedef {Record<Outcome, number> & { recovered?: { failed: number, skipped: number } }} Counts */
/** @typedef {"healthy" | "degraded" | "failing" | "idle"} HealthState */
/** @typedef {Pick<Attempt, "httpStatus" | "error"> & { at: string, deliveryId: string, reason: string | null }} Failure */
/** @typedef {Counts & { state: HealthState, lastDeliveryAt: string | null, lastFailure: Failure | null }} Health */
/** @typedef {"retry" | "pause" | "rate" | "endpoint" | "share" | "order" | "fleet"} WaitingFor */
/** @typedef {{ count: number, oldestAt: string | null, waitingFor: WaitingFor | null, waitingDetail: string | null }} Backlog */
/** @typedef {List<Webhook> & { webhooks: number, deliveries: number }} Backlogs */

/**
 * The other settings are reached by name, through rules/draft.js.
 * @typedef {object} Webhook
 * @property {string} id
 * @property {string} url
 * @property {string | null} description
 * @property {string[] | null} events
 * @property {boolean} enabled
 * @property {boolean} paused
 * @property {"standard" | "ed25519" | "hmac"} signature
 * @property {string | null} publicKey
 * @property {string | null} rotationEndsAt
 * @property {string} [secret]
 * @property {Health} [health]
 * @property {Backlog} [backlog]
 * @property {{ count: number, nextAt: string | null, truncated: boolean }} [retries]
 * @property {string} accountId
 * @property {string | null} disabledReason
 * @property {string | null} activeFrom
 * @property {"key" | "all" | null} ordering
 * @property {string | null} orderKey
 * @property {number | null} ratePerSecond
 * @property {object | null} filter
 * @property {unknown} template
 */

/**
 * @typedef {object} Delivery
 * @property {string} id
 * @property {string} webhookId
 * @property {string} [accountId]
 * @property {string} eventId
 * @property {string} event
 * @property {"PENDING" | "DELIVERED" | "FAILED" | "SKIPPED"} status
 * @property {string | null} reason
 * @property {number} attemptCount
 * @property {string | null} nextAttemptAt
 * @property {WaitingFor | null} waitingFor
 * @property {string | null} waitingDetail
 * @property {string | null} waitingSince
 * @property {Pick<Delivery, "id" | "status"> | null} [resolvedBy]
 * @property {string | null} resendOf
 * @property {string} createdAt
 */

/**
 * @typedef {object} Attempt
 * @property {number} number
 * @property {string} startedAt
 * @property {number} durationMs
 * @property {number | null} httpStatus
 * @property {string | null} error
 * @property {string | null} errorDetail
 * @property {string | null} responseSnippet
 */

/** @typedef {{ contentType: string | null, payload?: string | null, payloadBase64?: string }} Body */
/** @typedef {Delivery & Body & { attempts: Attempt[], bodyDropped: boolean }} DeliveryDetail */
/** @typedef {Partial<Body> & { id: string, type: string, accountId?: string, matched: boolean, createdAt: string }} LoggedEvent */
/** @typedef {List<Delivery> & { unmatched: LoggedEvent[] }} Found */
/** @typedef {{ p50: number, p95: number }} Spread */
/** @typedef {Counts & { start: string, latencyMs: Spread | null, firstAttemptDelayMs: Spread | null }} Bucket */

/**
 * @typedef {object} Stats
 * @property {string} since
 * @property {string} until
 * @property {number} bucketSeconds
 * @property {Bucket[]} buckets
 * @property {Counts} totals
 * @property {boolean} truncated
 * @property {boolean} recoveredTruncated
 */

/**
 * @typedef {object} AuditEntry
 * @property {string} id
 * @property {string} at
 * @property {string} actor
 * @property {Session["kind"] | "fleet"} actorKind
 * @property {string} action
 * @property {string | null} accountId
 * @property {string | null} webhookId
 * @property {string | null} subject
 * @property {Record<string, { from: unknown, to: unknown }>} changes
 */

/** @typedef {{ queued: number, withoutBody: number, continues: boolean }} Retry */
/** @typedef {{ secret: string, activeAt: string, previousExpiresAt: string }} Rotation */
/** @typedef {{ queued: number, withoutBody: number, nextCursor: string | null }} Recovery */

export {};
