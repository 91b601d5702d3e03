//! Cancellation, progress and subscriptions.

use super::{List, NotificationMeta, ProgressToken, RequestId, RequestMeta};

views! {
    /// The parameters of `notifications/cancelled`.
    CancelledNotificationParams: Notification {
        /// The request to give up.
        request_id: RequestId<'a> = "requestId",
    } {
        /// Why, for a log or a user.
        reason: &'a str = "reason",
    }

    /// The parameters of `notifications/progress`.
    ProgressNotificationParams: Notification {
        /// The token from the request's `_meta`.
        progress_token: ProgressToken<'a> = "progressToken",
        /// How much is done. It grows with each notification.
        progress: f64 = "progress",
    } {
        /// How much there is to do.
        total: f64 = "total",
        /// What is happening.
        message: &'a str = "message",
    }

    /// The notifications that a subscription carries.
    SubscriptionFilter {} {
        /// Changes to the list of tools.
        tools_list_changed: bool = "toolsListChanged",
        /// Changes to the list of prompts.
        prompts_list_changed: bool = "promptsListChanged",
        /// Changes to the list of resources.
        resources_list_changed: bool = "resourcesListChanged",
        /// Changes to the resources with these URIs.
        resource_subscriptions: List<'a, &'a str> = "resourceSubscriptions",
    }

    /// The parameters of `subscriptions/listen`.
    SubscriptionsListenRequestParams: Request {
        /// What the client asks for.
        notifications: SubscriptionFilter<'a> = "notifications",
    } {}

    /// The parameters of `notifications/subscriptions/acknowledged`.
    SubscriptionsAcknowledgedNotificationParams: Notification {
        /// What the server agrees to send.
        notifications: SubscriptionFilter<'a> = "notifications",
    } {}

    /// The parameters of `notifications/resources/updated`.
    ResourceUpdatedNotificationParams: Notification {
        /// The resource that changed.
        uri: &'a str = "uri",
    } {}
}

/// The result of `subscriptions/listen`. Its `_meta` must name the subscription that ends.
pub type SubscriptionsListenResult<'a> = super::EmptyResult<'a>;
