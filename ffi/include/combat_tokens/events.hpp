// What the last tick did.
#pragma once

#include "handles.hpp"

#include <cstddef>
#include <iterator>
#include <optional>

namespace combat_tokens {

// An offer, or an end that the agent did not ask for.
class Event {
public:
    constexpr explicit Event(const ct_event &event) : c_(event) {}

    constexpr Agent agent() const { return Agent(c_.agent); }
    constexpr Pool pool() const { return Pool(c_.pool); }
    constexpr Claim claim() const { return {agent(), pool()}; }
    // The agent may act once `holds(claim())` says so.
    constexpr bool is_granted() const { return c_.end == CT_END_NONE; }
    constexpr std::optional<ct_end> ended() const { return is_granted() ? std::nullopt : std::optional(c_.end); }

private:
    ct_event c_;
};

// A range of the last tick's events. Shared calls may be made while it is read, but no tick.
class Events {
public:
    // It holds a page of events, so that C is called once for many.
    class iterator {
    public:
        using iterator_category = std::input_iterator_tag;
        using value_type = Event;
        using reference = Event;
        using pointer = void;
        using difference_type = std::ptrdiff_t;

        iterator() = default;
        explicit iterator(const ct_arbiter *arbiter) : arbiter_(arbiter) { turn_page(); }

        Event operator*() const { return Event(page_[at_ % page_size]); }
        iterator &operator++() {
            if (++at_ % page_size == 0) turn_page();
            return *this;
        }
        iterator operator++(int) {
            const iterator before = *this;
            ++*this;
            return before;
        }

        friend bool operator==(const iterator &a, const iterator &b) { return a.position() == b.position(); }
        friend bool operator!=(const iterator &a, const iterator &b) { return !(a == b); }

    private:
        static constexpr std::size_t page_size = 16;

        void turn_page() {
            std::size_t count = 0;
            ct_list_events(arbiter_, at_, page_, page_size, &count);
            read_ += count;
        }
        // All that have run out are equal.
        std::size_t position() const { return at_ == read_ ? SIZE_MAX : at_; }

        const ct_arbiter *arbiter_ = nullptr;
        std::size_t at_ = 0, read_ = 0;
        ct_event page_[page_size] = {};
    };

    explicit Events(const ct_arbiter *arbiter) : arbiter_(arbiter) {}

    iterator begin() const { return iterator(arbiter_); }
    iterator end() const { return {}; }

private:
    const ct_arbiter *arbiter_;
};

} // namespace combat_tokens
