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

/** @typedef {{ id: string, requestsPerMinute: number, createdAt: string }} Account */
/** @typedef {"delivered" | "pending" | "failed" | "skipped"} Outcome */
/** @typedef {Record<Outcome, number>} Counts */
/** @typedef {"healthy" | "degraded" | "failing" | "idle"} HealthState */
/** @typedef {Counts & { state: HealthState, lastDeliveryAt: string | null }} Health */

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
/** @typedef {Delivery & Body & { attempts: Attempt[] }} DeliveryDetail */
/** @typedef {Counts & { start: string, latencyMs: { p50: number, p95: number } | null }} Bucket */
/** @typedef {{ bucketSeconds: number, buckets: Bucket[], totals: Counts, truncated: boolean }} Stats */
/** @typedef {{ secret: string, activeAt: string, previousExpiresAt: string }} Rotation */
/** @typedef {{ queued: number, withoutBody: number, nextCursor: string | null }} Recovery */

export {};
